"use client";

import { PlugZap } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { formatDuration } from "@/app/components/ui/format";
import { Segmented } from "@/app/components/ui/tabs";
import { useRequest } from "@/app/components/ui/use-request";
import { ANY_URL, PRESETS, presetFor } from "@/lib/model/presets";
import type { Connection } from "@/lib/model/test-connection";
import { testSavedConnection } from "./actions";
import { Failure } from "./save-form";
import { EditedForm } from "./settings-form";
import { type SettingsProps, useEditedSettings } from "./use-edited-settings";

const OPTIONS = PRESETS.map(({ name }) => ({ value: name, label: name }));

export function ModelForm(settings: SettingsProps): ReactNode {
  const edited = useEditedSettings(settings);
  const test = useRequest<Connection>();
  const url = edited.textOf("llm_api_url");
  const preset = presetFor(url);
  const isFixed = (name: string): boolean =>
    settings.views.some((view) => view.name === name && view.source === "environment");

  const choose = (name: string): void => {
    const chosen = PRESETS.find((other) => other.name === name) ?? ANY_URL;
    edited.set({ llm_api_url: chosen.url, llm_model: "", llm_temperature: String(chosen.temperature ?? "") });
  };
  const runTest = (): void => test.send(testSavedConnection);
  const testButton = (
    <Button
      icon={PlugZap}
      busy={test.busy}
      disabled={url === ""}
      onClick={() => (edited.changed ? edited.save(runTest) : runTest())}
    >
      {edited.changed ? "Save and test connection" : "Test connection"}
    </Button>
  );

  return (
    // A verdict is about the settings that were tested.
    <div className="space-y-3" onChange={test.clear}>
      <EditedForm
        label="Model"
        edited={edited}
        actions={testButton}
        placeholders={{ llm_api_url: "None: copy and paste", llm_model: preset.exampleModel }}
      >
        {!isFixed("llm_api_url") && (
          <div className="space-y-1.5">
            <Segmented label="Preset" options={OPTIONS} value={preset.name} onChange={choose} />
            <p className="text-xs text-muted">{preset.advice}</p>
            {isFixed("llm_api_key") && (
              <p className="text-xs text-warning">The key in the environment goes to whichever URL is saved here.</p>
            )}
          </div>
        )}
      </EditedForm>
      {!edited.changed && <Failure result={test.result} />}
      {!edited.changed && test.result?.ok && (
        <Callout tone="success" title={`The model answered in ${formatDuration(test.result.value.duration_ms)}.`}>
          {test.result.value.warnings.join(" ")}
        </Callout>
      )}
    </div>
  );
}
