import { Lock } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Badge } from "@/app/components/ui/badge";
import { Checkbox, Input, Select } from "@/app/components/ui/form";
import { SETTINGS } from "@/lib/settings/setting-table";
import type { SettingView } from "@/lib/settings/settings";
import { CHOICES, LABELS } from "./field-labels";
import type { EditedSettings } from "./use-edited-settings";

interface SettingFieldProps {
  view: SettingView;
  edited: EditedSettings;
  placeholder?: string;
}

interface ControlProps extends SettingFieldProps {
  common: { id: string; disabled: boolean; "aria-describedby": string; "aria-invalid": boolean };
}

export const SETTING_ROW = "grid grid-cols-[11rem_minmax(0,18rem)_minmax(0,1fr)] items-center gap-x-4";

/** One setting on one row: its name and variable, its control, and what it means. */
export function SettingField({ view, edited, placeholder }: SettingFieldProps): ReactNode {
  const id = useId();
  const fixed = view.source === "environment";
  const common = { id, disabled: fixed, "aria-describedby": `${id}-about`, "aria-invalid": view.problem !== null };
  const Control = view.secret ? KeyControl : ValueControl;
  return (
    <div className={SETTING_ROW}>
      <label htmlFor={id} title={view.variable} className="font-medium">
        {LABELS[view.name]}
      </label>
      <Control view={view} edited={edited} placeholder={placeholder} common={common} />
      <div id={`${id}-about`} className="text-xs text-muted wrap-anywhere">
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
}

function ValueControl({ view: { name }, edited, placeholder, common }: ControlProps): ReactNode {
  const text = edited.textOf(name);
  const set = (value: string): void => edited.set({ [name]: value });
  const standard = SETTINGS[name].default;
  const choices = CHOICES[name];
  if (typeof standard === "boolean") {
    return <Checkbox {...common} checked={text === "true"} onChange={({ target }) => set(String(target.checked))} />;
  }
  if (choices) {
    return (
      <Select {...common} value={text} onChange={({ target }) => set(target.value)}>
        {Object.entries(choices).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
    );
  }
  const isNumber = typeof standard === "number" || name === "llm_temperature";
  return (
    <Input
      {...common}
      // Upright, an example such as a preset's model would pass for a value.
      className={`placeholder:italic ${isNumber ? "w-28 tabular-nums" : "font-mono text-xs"}`}
      inputMode={isNumber ? "decimal" : undefined}
      spellCheck={false}
      autoComplete="off"
      placeholder={placeholder ?? String(standard ?? "Not set")}
      value={text}
      onChange={({ target }) => set(target.value)}
    />
  );
}

/** The browser never has the saved key, so an empty box means "leave it", and removing it is a button. */
function KeyControl({ view, edited, common }: ControlProps): ReactNode {
  const typed = edited.typed[view.name];
  const isSaved = view.source === "saved" || view.withheld_for !== null;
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
        onChange={({ target }) => edited.set({ [view.name]: target.value.trim() || undefined })}
      />
      {isSaved && typed === undefined && (
        <button type="button" className="link h-6 text-xs" onClick={() => edited.set({ [view.name]: "" })}>
          Remove<span className="sr-only"> the key</span>
        </button>
      )}
    </div>
  );
}
