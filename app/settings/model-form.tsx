"use client";

import { List, PlugZap } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { fetchResult } from "@/app/components/ui/fetched";
import { Segmented, Select } from "@/app/components/ui/form";
import { formatDuration, plural } from "@/app/components/ui/format";
import { Callout, ProblemCallout } from "@/app/components/ui/notices";
import { ANY_URL, PRESETS, presetFor } from "@/lib/model/presets";
import type { Connection } from "@/lib/model/probe-server";
import type { Result } from "@/lib/protocol/result";
import type { SettingName } from "@/lib/settings/setting-table";
import { SaveForm } from "./form";
import { SETTING_ROW, SettingRows, type SettingsProps, useSettingsDraft } from "./settings-form";

const OPTIONS = Object.fromEntries(PRESETS.map(({ name }) => [name, name]));

export function ModelForm(settings: SettingsProps): ReactNode {
  const draft = useSettingsDraft("Model", settings);
  const test = useModelServer<Connection>("test");
  const list = useModelServer<string[]>("list");
  const [url, model] = [draft.textOf("llm_api_url"), draft.textOf("llm_model")];
  const preset = presetFor(url);
  const isFixed = (name: SettingName): boolean => settings.views[name].source === "environment";

  // A verdict is about the settings that were tested, and a list about the server that gave it.
  const isOtherServer = (draft.changes.llm_api_url ?? draft.changes.llm_api_key) !== undefined;
  useEffect(() => void (draft.changed && test.drop()), [draft.changed, test.drop]);
  useEffect(() => void (isOtherServer && list.drop()), [isOtherServer, list.drop]);

  const choose = (name: string): void => {
    const { url: llm_api_url, api, temperature = "" } = PRESETS.find((other) => other.name === name) ?? ANY_URL;
    draft.set({ llm_api_url, llm_api: api, llm_model: "", llm_temperature: String(temperature) });
  };
  // A key goes only to the server that it was saved for, so both questions use the saved settings.
  const whenSaved = (ask: () => void): void => (draft.changed ? draft.save(ask) : ask());
  const actions = (
    <>
      {!isFixed("llm_model") && (
        <Button icon={List} busy={list.busy} disabled={url === ""} onClick={() => whenSaved(list.ask)}>
          {draft.changed ? "Save and list models" : "List models"}
        </Button>
      )}
      <Button icon={PlugZap} busy={test.busy} disabled={url === "" || model === ""} onClick={() => whenSaved(test.ask)}>
        {draft.changed ? "Save and test connection" : "Test connection"}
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
      <SaveForm label="Model" draft={draft} actions={actions}>
        {!isFixed("llm_api_url") && (
          <div className="space-y-1.5">
            <Segmented label="Preset" options={OPTIONS} value={preset.name} onChange={choose} />
            <p className="text-xs text-muted">{preset.advice}</p>
            {isFixed("llm_api_key") && (
              <p className="text-xs text-warning">The key in the environment goes to whichever URL is saved here.</p>
            )}
          </div>
        )}
        <SettingRows form="Model" views={settings.views} draft={draft} />
      </SaveForm>
      {list.result?.ok && (
        <div className={SETTING_ROW}>
          <label htmlFor="listed-models" className="font-medium">
            The server's models
          </label>
          <Select
            id="listed-models"
            value={list.result.value.includes(model) ? model : ""}
            onChange={({ target }) => draft.set({ llm_model: target.value })}
          >
            <option value="">Choose from {plural(list.result.value.length, "model")}</option>
            {list.result.value.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </div>
      )}
      {!list.result?.ok && <ProblemCallout problem={list.result} />}
      <ConnectionVerdict result={test.result} />
      {!draft.changed && url !== "" && model === "" && (
        <Callout tone="warning">No model is named yet, so sessions still go by copy and paste.</Callout>
      )}
    </div>
  );
}

interface ServerQuestion<T> {
  busy: boolean;
  result: Result<T> | null;
  ask: () => void;
  /** Cancels the question if it is under way, and forgets its answer. */
  drop: () => void;
}

/** A question to the saved model server, or to a named model's. It may take minutes, and leaving the page cancels it. */
export function useModelServer<T>(question: "test" | "list", name?: string): ServerQuestion<T> {
  const route = `/api/model?${new URLSearchParams({ ask: question, ...(name && { name }) })}`;
  const [state, setState] = useState<Result<T> | "asking" | null>(null);
  const busy = state === "asking";
  useEffect(() => {
    if (!busy) return;
    const controller = new AbortController();
    const { signal } = controller;
    fetchResult<Result<T>>(route, { method: "POST", signal }).then(
      (got) => signal.aborted || setState(got.ok ? got.value : got),
    );
    return () => controller.abort();
  }, [busy, route]);
  const drop = useCallback(() => setState(null), []);
  return { busy, result: busy ? null : state, ask: () => setState("asking"), drop };
}

/** What a test of a connection found. */
export function ConnectionVerdict({ result }: { result: Result<Connection> | null }): ReactNode {
  if (!result?.ok) return <ProblemCallout problem={result} />;
  const { duration_ms, warnings } = result.value;
  return (
    <Callout
      tone={warnings.length > 0 ? "warning" : "success"}
      title={`The model answered in ${formatDuration(duration_ms)}.`}
    >
      {warnings.join(" ")}
    </Callout>
  );
}
