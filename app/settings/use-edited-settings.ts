import { useState } from "react";
import { type Request, useRequest } from "@/app/components/ui/use-request";
import type { Result } from "@/lib/protocol/result";
import { SETTINGS, type SettingName } from "@/lib/settings/setting-table";
import type { SettingView } from "@/lib/settings/settings";
import { saveTypedSettings, type TypedSettings } from "./actions";
import { typedSince } from "./save-form";

export interface SettingsProps {
  workspaceId: string;
  views: SettingView[];
}

/** A form's settings, with what has been typed over them. */
export interface EditedSettings {
  views: SettingView[];
  typed: TypedSettings;
  changed: boolean;
  request: Request<void>;
  textOf: (name: SettingName) => string;
  /** Passes over what the environment sets. */
  set: (texts: TypedSettings) => void;
  revert: () => void;
  save: (then?: () => void) => void;
}

export function useEditedSettings({ workspaceId, views }: SettingsProps): EditedSettings {
  const [typed, setTyped] = useState<TypedSettings>({});
  const request = useRequest<void>();
  const editable = views.filter(({ source }) => source !== "environment");

  // A bad saved value shows as the default, so saving the form as it stands must remove it.
  const patch: TypedSettings = {};
  for (const view of editable) {
    const text = typed[view.name];
    if (view.problem) patch[view.name] = text ?? "";
    else if (text !== undefined && (view.secret || text !== savedText(view))) patch[view.name] = text;
  }

  const send = (): Promise<Result<void>> => saveTypedSettings(workspaceId, patch);
  return {
    views,
    typed,
    request,
    changed: Object.keys(patch).length > 0,
    textOf: (name) => typed[name] ?? savedText(views.find((view) => view.name === name)),
    set(texts): void {
      const allowed = Object.entries(texts).filter(([name]) => editable.some((view) => view.name === name));
      setTyped((earlier) => ({ ...earlier, ...Object.fromEntries(allowed) }));
      request.clear();
    },
    revert(): void {
      setTyped({});
      request.clear();
    },
    save: (then) =>
      request.send(send, () => {
        setTyped((now) => typedSince(typed, now));
        then?.();
      }),
  };
}

function savedText(view: SettingView | undefined): string {
  return String((view?.problem ? SETTINGS[view.name].default : view?.value) ?? "");
}
