"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Checkbox, Input, Select } from "@/app/components/ui/form";
import { SETTINGS, type SettingName } from "@/lib/settings/setting-table";
import type { SettingView } from "@/lib/settings/settings";
import { saveTypedSettings } from "./actions";
import { CHOICES, FORMS, PLACEHOLDERS, SHOWN_IF_SET } from "./field-labels";
import { type Draft, Options, SaveForm, type Texts, useDraft } from "./form";

export const SETTING_ROW = "grid grid-cols-[11rem_minmax(0,18rem)_minmax(0,1fr)] items-center gap-x-4";

export interface SettingsProps {
  workspaceId: string;
  views: Record<SettingName, SettingView>;
}

/** A draft of one form's settings. It passes over what the environment sets. */
export function useSettingsDraft(form: keyof typeof FORMS, { workspaceId, views }: SettingsProps): Draft {
  const own = (Object.keys(FORMS[form]) as SettingName[]).map((name) => views[name]);
  const editable = own.filter(({ source }) => source !== "environment");
  const saved = own.map(({ name, value, problem, secret }) => [
    name,
    secret ? undefined : String((problem ? SETTINGS[name].default : value) ?? ""),
  ]);
  // A bad saved value shows as the default, so saving the form as it stands must remove it.
  const bad = editable.filter(({ problem }) => problem).map(({ name }) => [name, ""]);
  const draft = useDraft(Object.fromEntries(saved), (changes) =>
    saveTypedSettings(workspaceId, { ...Object.fromEntries(bad), ...changes }),
  );
  const isEditable = ([name]: [string, unknown]): boolean => editable.some((view) => view.name === name);
  const set = (texts: Texts): void => draft.set(Object.fromEntries(Object.entries(texts).filter(isEditable)));
  return { ...draft, set, changed: draft.changed || bad.length > 0 };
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
  const rows = Object.entries(FORMS[form]).map(([name, label]) => {
    const view = views[name as SettingName];
    const fixed = view.source === "environment";
    if (view.source === "default" && SHOWN_IF_SET.includes(view.name)) return null;
    return (
      <div key={name} className={SETTING_ROW}>
        <label htmlFor={name} title={view.variable} className="font-medium">
          {label}
        </label>
        <Control view={view} draft={draft} />
        <div id={`${name}-about`} className="text-xs text-muted wrap-anywhere">
          {fixed ? (
            <Badge tone="info" title="The environment wins over this page. Change the variable, then start again.">
              <Lock /> Set by {view.variable}
            </Badge>
          ) : (
            view.description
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

function Control({ view, draft }: { view: SettingView; draft: Draft }): ReactNode {
  const { name, source, problem } = view;
  const common = {
    id: name,
    disabled: source === "environment",
    "aria-describedby": `${name}-about`,
    "aria-invalid": problem !== null,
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
  if (view.secret) {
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
