"use client";

import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { EditedForm } from "./settings-form";
import { type SettingsProps, useEditedSettings } from "./use-edited-settings";

export function CheckForm({ suggestions, ...settings }: SettingsProps & { suggestions: string[] }): ReactNode {
  const edited = useEditedSettings(settings);
  return (
    <EditedForm label="Check" edited={edited} placeholders={{ check_command: "None: nothing runs" }}>
      {suggestions.length > 0 && (
        <div className="flex flex-wrap items-center gap-1.5">
          <span className="mr-1 text-xs text-muted">Suggested by this project's files:</span>
          {suggestions.map((command) => (
            <Button
              key={command}
              size="sm"
              className="font-mono"
              onClick={() => edited.set({ check_command: command })}
            >
              {command}
            </Button>
          ))}
        </div>
      )}
    </EditedForm>
  );
}
