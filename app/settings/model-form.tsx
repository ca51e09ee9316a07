"use client";

import { List, PlugZap } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { Select } from "@/app/components/ui/form";
import { plural } from "@/app/components/ui/format";
import { Segmented } from "@/app/components/ui/tabs";
import { ANY_URL, PRESETS, presetFor } from "@/lib/model/presets";
import type { Connection } from "@/lib/model/probe-server";
import { ConnectionVerdict } from "./connection-verdict";
import { RefusalCallout } from "./save-form";
import { SETTING_ROW } from "./setting-field";
import { EditedForm } from "./settings-form";
import { type SettingsProps, useEditedSettings } from "./use-edited-settings";
import { useModelServer } from "./use-model-server";

const OPTIONS = PRESETS.map(({ name }) => ({ value: name, label: name }));

export function ModelForm(settings: SettingsProps): ReactNode {
  const edited = useEditedSettings(settings);
  const test = useModelServer<Connection>("test");
  const list = useModelServer<string[]>("list");
  const [url, model] = [edited.textOf("llm_api_url"), edited.textOf("llm_model")];
  const preset = presetFor(url);
  const isFixed = (name: string): boolean =>
    settings.views.some((view) => view.name === name && view.source === "environment");

  // A verdict is about the settings that were tested, and a list about the server that gave it.
  const isOtherServer = edited.changed && (edited.typed.llm_api_url ?? edited.typed.llm_api_key) !== undefined;
  useEffect(() => void (edited.changed && test.drop()), [edited.changed, test.drop]);
  useEffect(() => void (isOtherServer && list.drop()), [isOtherServer, list.drop]);

  const choose = (name: string): void => {
    const { url: llm_api_url, api, temperature = "" } = PRESETS.find((other) => other.name === name) ?? ANY_URL;
    edited.set({ llm_api_url, llm_api: api, llm_model: "", llm_temperature: String(temperature) });
  };
  // A key goes only to the server that it was saved for, so both questions use the saved settings.
  const whenSaved = (ask: () => void): void => (edited.changed ? edited.save(ask) : ask());
  const actions = (
    <>
      {!isFixed("llm_model") && (
        <Button icon={List} busy={list.busy} disabled={url === ""} onClick={() => whenSaved(list.ask)}>
          {edited.changed ? "Save and list models" : "List models"}
        </Button>
      )}
      <Button icon={PlugZap} busy={test.busy} disabled={url === "" || model === ""} onClick={() => whenSaved(test.ask)}>
        {edited.changed ? "Save and test connection" : "Test connection"}
      </Button>
      {(test.busy || list.busy) && (
        <Button variant="ghost" onClick={test.busy ? test.drop : list.drop}>
          Cancel
        </Button>
      )}
    </>
  );

  return (
    <div className="space-y-3">
      <EditedForm
        label="Model"
        edited={edited}
        actions={actions}
        placeholders={{ llm_api_url: "None: copy and paste", llm_model: "Type it, or list the models" }}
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
      {list.result?.ok && (
        <div className={SETTING_ROW}>
          <label htmlFor="listed-models" className="font-medium">
            The server's models
          </label>
          <Select
            id="listed-models"
            value={list.result.value.includes(model) ? model : ""}
            onChange={({ target }) => edited.set({ llm_model: target.value })}
          >
            <option value="">Choose from {plural(list.result.value.length, "model")}</option>
            {list.result.value.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </div>
      )}
      <RefusalCallout result={list.result} />
      <ConnectionVerdict result={test.result} />
      {!edited.changed && url !== "" && model === "" && (
        <Callout tone="warning">No model is named yet, so sessions still go by copy and paste.</Callout>
      )}
    </div>
  );
}
