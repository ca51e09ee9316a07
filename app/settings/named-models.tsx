"use client";

import { Pencil, PlugZap, Plus } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Checkbox, Field, Select } from "@/app/components/ui/form";
import { PRESETS } from "@/lib/model/presets";
import type { Connection } from "@/lib/model/probe-server";
import type { NamedModelView } from "@/lib/settings/named-models";
import { describePrices } from "@/lib/settings/prices";
import { keepModel, removeNamed } from "./actions";
import { CHOICES } from "./field-labels";
import { DeleteButton, Options, SaveForm, SMALL, TextField, useDraft } from "./form";
import { ConnectionVerdict, useModelServer } from "./model-form";

/** With no model, it is the place to add one. */
export function ModelItem({ model }: { model: NamedModelView | null }): ReactNode {
  const [isEditing, setIsEditing] = useState(false);
  const test = useModelServer<Connection>("test", model?.name);
  const edit = (): void => {
    test.drop();
    setIsEditing(true);
  };
  if (isEditing) return <ModelEditor model={model} close={() => setIsEditing(false)} />;
  if (!model) {
    return (
      <div>
        <Button icon={Plus} onClick={edit}>
          Add a model
        </Button>
      </div>
    );
  }
  const { name, prices, temperature, effort } = model;
  return (
    <article aria-label={name} className="space-y-1.5">
      <div className="flex flex-wrap items-center gap-1">
        <div className="flex flex-1 items-center gap-2">
          <h3 className="font-medium">{name}</h3>
          <span className="min-w-0 text-xs text-muted wrap-anywhere">
            {model.model !== name && `${model.model} `}at {new URL(model.url).host}
            {temperature !== undefined && ` · temperature ${temperature}`}
            {effort && ` · effort ${effort}`}
            {prices && ` · a million tokens cost ${describePrices(prices)}`}
          </span>
          {model.has_key && <Badge>key saved</Badge>}
        </div>
        <Button {...SMALL} icon={PlugZap} busy={test.busy} onClick={test.ask}>
          Test
        </Button>
        {test.busy && (
          <Button {...SMALL} onClick={test.drop}>
            Cancel
          </Button>
        )}
        <Button {...SMALL} icon={Pencil} onClick={edit}>
          Edit
        </Button>
        <DeleteButton {...SMALL} action={() => removeNamed("model", name)} />
      </div>
      <ConnectionVerdict result={test.result} />
    </article>
  );
}

function ModelEditor({ model, close }: { model: NamedModelView | null; close: () => void }): ReactNode {
  const { prices, has_key, ...fields } = model ?? { api: "chat" };
  const pricing = Object.entries(prices ?? {}).map(([kind, price]) => [`${kind}_price`, price]);
  const saved = Object.fromEntries(
    [...Object.entries(fields), ...pricing].map(([name, value]) => [name, String(value ?? "")]),
  );
  const draft = useDraft(saved, (changes) => keepModel({ ...saved, ...changes }, model?.name ?? null), close);
  const { bind, textOf, changes, set } = draft;
  const number = (name: string): ComponentProps<"input"> => ({ ...bind(name), inputMode: "decimal" });
  const changeUrl = ({ target: { value: url } }: { target: HTMLInputElement }): void =>
    set({ url, api: PRESETS.find((preset) => url !== "" && preset.url === url)?.api ?? textOf("api") });
  const keepsKey = has_key && URL.parse(textOf("url"))?.origin === URL.parse(saved.url ?? "")?.origin;

  return (
    <SaveForm label={model ? `Edit ${model.name}` : "New model"} draft={draft} renames={changes.name !== undefined}>
      <div className="grid grid-cols-4 gap-3">
        <TextField label="Name" {...bind("name")} autoFocus required />
        <TextField label="URL" {...bind("url")} onChange={changeUrl} required list="presets" className="col-span-2" />
        <Field label="API">
          <Select {...bind("api")}>
            <Options of={CHOICES.llm_api} />
          </Select>
        </Field>
        <TextField label="Model" hint="As its server spells it." {...bind("model")} placeholder={textOf("name")} />
        <TextField
          label="Key"
          hint={
            has_key && !keepsKey
              ? "The saved key is for another server, and will be dropped."
              : "It is sent to this server only."
          }
          type="password"
          autoComplete="new-password"
          placeholder={keepsKey && changes.key === undefined ? "Saved" : ""}
          value={textOf("key")}
          onChange={({ target }) => set({ key: target.value || undefined })}
        />
        <TextField label="Temperature" {...number("temperature")} placeholder="The server's own" />
        <Field label="Reasoning effort">
          <Select {...bind("effort")}>
            <Options of={CHOICES.llm_effort} />
          </Select>
        </Field>
        <TextField label="Input price" hint="Of a million tokens. Optional." {...number("input_price")} />
        <TextField label="Output price" {...number("output_price")} />
        <TextField label="Cache read price" {...number("cache_read_price")} placeholder="0.1 × input" />
        <TextField label="Cache write price" {...number("cache_write_price")} placeholder="1.25 × input" />
      </div>
      {keepsKey && (
        <Checkbox
          label="Remove the saved key"
          checked={changes.key === ""}
          onChange={({ target }) => set({ key: target.checked ? "" : undefined })}
        />
      )}
      <datalist id="presets">
        {PRESETS.map(({ name, url }) => url && <option key={name} value={url} label={name} />)}
      </datalist>
    </SaveForm>
  );
}
