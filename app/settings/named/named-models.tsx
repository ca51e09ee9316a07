"use client";

import { Pencil, PlugZap, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Checkbox, Field, Input, Select } from "@/app/components/ui/form";
import { useRequest } from "@/app/components/ui/use-request";
import { PRESETS } from "@/lib/model/presets";
import type { Connection } from "@/lib/model/probe-server";
import type { NamedModelView, TypedModel } from "@/lib/settings/named-models";
import { describePrices } from "@/lib/settings/prices";
import { MODEL_APIS } from "@/lib/settings/setting-table";
import { ConnectionVerdict } from "../connection-verdict";
import { DeleteButton } from "../delete-button";
import { CHOICES } from "../field-labels";
import { RefusalCallout, SaveForm, useUnlessRetyped } from "../save-form";
import { useModelServer } from "../use-model-server";
import { dropModel, keepModel } from "./actions";

export function NamedModels({ models }: { models: NamedModelView[] }): ReactNode {
  const [isAdding, setIsAdding] = useState(false);
  return (
    <>
      {models.map((model) => (
        <ModelItem key={model.name} model={model} />
      ))}
      <div>
        {isAdding ? (
          <ModelEditor model={null} onDone={() => setIsAdding(false)} />
        ) : (
          <Button icon={Plus} onClick={() => setIsAdding(true)}>
            Add a model
          </Button>
        )}
      </div>
    </>
  );
}

function ModelItem({ model }: { model: NamedModelView }): ReactNode {
  const [isEditing, setIsEditing] = useState(false);
  const { name, prices, temperature, effort } = model;
  const removal = useRequest<void>();
  const test = useModelServer<Connection>("test", name);
  if (isEditing) return <ModelEditor model={model} onDone={() => setIsEditing(false)} />;
  const edit = (): void => {
    test.drop();
    setIsEditing(true);
  };
  return (
    <article aria-label={name} className="space-y-1.5">
      <div className="flex items-center gap-2">
        <h3 className="font-medium">{name}</h3>
        <span className="min-w-0 text-xs text-muted wrap-anywhere">
          {model.model !== name && `${model.model} `}at {new URL(model.url).host}
          {temperature !== undefined && ` · temperature ${temperature}`}
          {effort && ` · effort ${effort}`}
          {prices && ` · a million tokens cost ${describePrices(prices)}`}
        </span>
        {model.has_key && <Badge>key saved</Badge>}
        <div className="ml-auto flex shrink-0 items-center gap-1">
          <Button size="sm" variant="ghost" icon={PlugZap} busy={test.busy} onClick={test.ask}>
            Test
          </Button>
          {test.busy && (
            <Button size="sm" variant="ghost" onClick={test.drop}>
              Cancel
            </Button>
          )}
          <Button size="sm" variant="ghost" icon={Pencil} onClick={edit}>
            Edit
          </Button>
          <DeleteButton busy={removal.busy} onDelete={() => removal.send(() => dropModel(name))} />
        </div>
      </div>
      <ConnectionVerdict result={test.result} />
      <RefusalCallout result={removal.result} />
    </article>
  );
}

function ModelEditor({ model, onDone }: { model: NamedModelView | null; onDone: () => void }): ReactNode {
  const [typed, setTyped] = useState<TypedModel>({
    name: model?.name ?? "",
    url: model?.url ?? "",
    api: model?.api ?? "chat",
    model: model?.model ?? "",
    input_price: String(model?.prices?.input ?? ""),
    output_price: String(model?.prices?.output ?? ""),
    cache_read_price: String(model?.prices?.cache_read ?? ""),
    cache_write_price: String(model?.prices?.cache_write ?? ""),
    temperature: String(model?.temperature ?? ""),
    effort: model?.effort ?? "",
  });
  const request = useRequest<void>();
  const closeIfSaved = useUnlessRetyped(typed, onDone);
  const change = (more: Partial<TypedModel>): void => setTyped({ ...typed, ...more });
  const input = (field: keyof TypedModel, more: object = {}): ReactNode => (
    <Input
      value={typed[field] ?? ""}
      spellCheck={false}
      autoComplete="off"
      onChange={({ target }) => change({ [field]: target.value })}
      {...more}
    />
  );
  const changeUrl = ({ target: { value: url } }: { target: HTMLInputElement }): void =>
    change({ url, api: PRESETS.find((preset) => url !== "" && preset.url === url)?.api ?? typed.api });
  const keepsKey = model?.has_key && URL.parse(typed.url ?? "")?.origin === new URL(model.url).origin;
  const keyHint =
    model?.has_key && !keepsKey
      ? "The saved key is for another server, and will be dropped."
      : "It is sent to this server only.";

  return (
    <SaveForm
      label={model ? `Edit ${model.name}` : "New model"}
      request={request}
      changed
      locked={request.busy && typed.name?.trim() !== model?.name}
      onSave={() => request.send(() => keepModel(typed, model?.name ?? null), closeIfSaved)}
      onRevert={onDone}
      revertLabel="Cancel"
    >
      <div className="grid grid-cols-4 gap-3">
        <Field label="Name">{input("name", { autoFocus: true, required: true })}</Field>
        <Field label="URL" className="col-span-2">
          {input("url", { required: true, list: "preset-urls", onChange: changeUrl })}
        </Field>
        <Field label="API">
          <Select value={typed.api} onChange={({ target }) => change({ api: target.value })}>
            {MODEL_APIS.map((api) => (
              <option key={api} value={api}>
                {CHOICES.llm_api?.[api]}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Model" hint="As its server spells it.">
          {input("model", { placeholder: typed.name })}
        </Field>
        <Field label="Key" hint={keyHint}>
          {input("key", {
            type: "password",
            autoComplete: "new-password",
            placeholder: keepsKey && typed.key === undefined ? "Saved" : "",
            onChange: ({ target }: { target: HTMLInputElement }) => change({ key: target.value || undefined }),
          })}
        </Field>
        <Field label="Temperature">
          {input("temperature", { inputMode: "decimal", placeholder: "The server's own" })}
        </Field>
        <Field label="Reasoning effort">
          <Select value={typed.effort} onChange={({ target }) => change({ effort: target.value })}>
            {Object.entries(CHOICES.llm_effort ?? {}).map(([level, label]) => (
              <option key={level} value={level}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Input price" hint="Of a million tokens. Optional.">
          {input("input_price", { inputMode: "decimal" })}
        </Field>
        <Field label="Output price">{input("output_price", { inputMode: "decimal" })}</Field>
        <Field label="Cache read price">
          {input("cache_read_price", { inputMode: "decimal", placeholder: "0.1 × input" })}
        </Field>
        <Field label="Cache write price">
          {input("cache_write_price", { inputMode: "decimal", placeholder: "1.25 × input" })}
        </Field>
      </div>
      {keepsKey && (
        <Checkbox
          label="Remove the saved key"
          checked={typed.key === ""}
          onChange={({ target }) => change({ key: target.checked ? "" : undefined })}
        />
      )}
      <datalist id="preset-urls">
        {PRESETS.map(({ name, url }) => url && <option key={name} value={url} label={name} />)}
      </datalist>
    </SaveForm>
  );
}
