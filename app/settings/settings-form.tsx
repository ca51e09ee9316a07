"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Checkbox, Input, Select } from "@/app/components/ui/form";
import { SETTINGS, type SettingName, variableOf } from "@/lib/settings/setting-table";
import type { SettingView } from "@/lib/settings/settings";
import { saveTypedSettings } from "./actions";
import { CHOICES, FORMS, PLACEHOLDERS, SHOWN_IF_SET } from "./field-labels";
import { type Draft, Options, SaveForm, type Texts, useDraft } from "./form";

export const SETTING_ROW = "grid grid-cols-[11rem_minmax(0,18rem)_minmax(0,1fr)] items-center gap-x-4";

const DESCRIPTIONS: Texts = { check_command: "A shell command, run in this workspace and saved for it alone." };

export interface SettingsProps {
  workspaceId: string;
  views: Record<SettingName, SettingView>;
}

/** A draft of one form's settings. It passes over what the environment sets. */
export function useSettingsDraft(form: keyof typeof FORMS, { workspaceId, views }: SettingsProps): Draft {
  const own = Object.keys(FORMS[form]) as SettingName[];
  const editable: string[] = own.filter((name) => views[name].source !== "environment");
  const saved: Texts = {};
  const bad: Texts = {};
  for (const name of own) {
    const { value, problem, is_set } = views[name];
    if (is_set === undefined) saved[name] = String((problem ? SETTINGS[name].default : value) ?? "");
    // A bad saved value shows as the default, so saving the form as it stands must remove it.
    if (problem && editable.includes(name)) bad[name] = "";
  }
  const draft = useDraft(saved, (changes) => saveTypedSettings(workspaceId, { ...bad, ...changes }));
  const set = (texts: Texts): void =>
    draft.set(Object.fromEntries(Object.entries(texts).filter(([name]) => editable.includes(name))));
  return { ...draft, set, changed: draft.changed || Object.keys(bad).length > 0 };
}

/** Some settings, saved together. `checks` are commands to offer for the check. */
export function SettingsForm(props: SettingsProps & { form: keyof typeof FORMS; checks?: string[] }): ReactNode {
  const { form, views, checks = [] } = props;
  const draft = useSettingsDraft(form, props);
  return (
    <SaveForm label={form} draft={draft}>
      {checks.length > 0 && (
        <div className="flex flex-wrap items-center gap-1.5">
          <span className="mr-1 text-xs text-muted">Suggested by this project's files:</span>
          {checks.map((command) => (
            <Button key={command} size="sm" className="font-mono" onClick={() => draft.set({ check_command: command })}>
              {command}
            </Button>
          ))}
        </div>
      )}
      <SettingRows form={form} views={views} draft={draft} />
    </SaveForm>
  );
}

type SettingRowsProps = Pick<SettingsProps, "views"> & { form: keyof typeof FORMS; draft: Draft };

/** A row for each setting: its label, its control, and what it means. */
export function SettingRows({ form, views, draft }: SettingRowsProps): ReactNode {
  const rows = (Object.entries(FORMS[form]) as [SettingName, string][]).map(([name, label]) => {
    const view = views[name];
    const fixed = view.source === "environment";
    if (view.source === "default" && SHOWN_IF_SET.includes(name)) return null;
    return (
      <div key={name} className={SETTING_ROW}>
        <label htmlFor={name} title={variableOf(name)} className="font-medium">
          {label}
        </label>
        <Control name={name} view={view} draft={draft} />
        <div id={`${name}-about`} className="text-xs text-muted wrap-anywhere">
          {fixed ? (
            <Badge tone="info" title="The environment wins over this page. Change the variable, then start again.">
              <Lock /> Set by {variableOf(name)}
            </Badge>
          ) : (
            (DESCRIPTIONS[name] ?? SETTINGS[name].description)
          )}
          {view.problem && (
            <p className="text-danger">
              {view.problem} {fixed ? "Correct the variable, then start again." : "Save to replace it."}
            </p>
          )}
          {view.withheld_for && (
            <p className="text-warning">The saved key is for {view.withheld_for}, and is not sent to this server.</p>
          )}
        </div>
      </div>
    );
  });
  return <div className="space-y-2">{rows}</div>;
}

function Control({ name, view, draft }: { name: SettingName; view: SettingView; draft: Draft }): ReactNode {
  const { source, problem } = view;
  const common = {
    id: name,
    disabled: source === "environment",
    "aria-describedby": `${name}-about`,
    "aria-invalid": Boolean(problem),
  };
  const set = (text: string | undefined): void => draft.set({ [name]: text });
  const standard = SETTINGS[name].default;
  if (typeof standard === "boolean") {
    const checked = draft.textOf(name) === "true";
    return <Checkbox {...common} checked={checked} onChange={() => set(String(!checked))} />;
  }
  if (CHOICES[name]) {
    return (
      <Select {...common} {...draft.bind(name)}>
        <Options of={CHOICES[name]} />
      </Select>
    );
  }
  if (view.is_set !== undefined) {
    // The browser never has the saved key, so an empty box means "leave it", and removing it is a button.
    const typed = draft.changes[name];
    const state = view.is_set ? "Set, and never shown" : "Not set";
    return (
      <div className="flex items-center gap-2">
        <Input
          {...common}
          type="password"
          autoComplete="new-password"
          className="flex-1 font-mono text-xs placeholder:italic"
          placeholder={typed === "" ? "Removed when you save" : state}
          value={typed ?? ""}
          onChange={({ target }) => set(target.value.trim() || undefined)}
        />
        {(source === "saved" || view.withheld_for) && typed === undefined && (
          <button type="button" className="link h-6 text-xs" onClick={() => set("")}>
            Remove<span className="sr-only"> the key</span>
          </button>
        )}
      </div>
    );
  }
  const isNumber = typeof standard === "number" || name === "llm_temperature";
  return (
    <Input
      {...common}
      {...draft.bind(name)}
      // Upright, an example such as a preset's model would pass for a value.
      className={`placeholder:italic ${isNumber ? "w-28 tabular-nums" : "font-mono text-xs"}`}
      inputMode={isNumber ? "decimal" : undefined}
      spellCheck={false}
      autoComplete="off"
      placeholder={PLACEHOLDERS[name] ?? String(standard ?? "Not set")}
    />
  );
}
