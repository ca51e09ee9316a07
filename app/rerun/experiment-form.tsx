"use client";

import Link from "next/link";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Checkbox, Field, Input } from "@/app/components/ui/form";
import { Panel } from "@/app/components/ui/panel";
import { useRequest } from "@/app/components/ui/use-request";
import { useTabState } from "@/app/components/ui/use-tab-state";
import { RefusalCallout } from "@/app/settings/save-form";
import { splitList } from "@/app/settings/split-list";
import type { ProtocolVersion } from "@/lib/protocol/reply";
import { type Quote, quoteExperiment, type Wanted } from "../experiments/actions";
import { QuoteCard } from "../experiments/quote-card";

interface ExperimentFormProps {
  workspaceId: string;
  query: string;
  models: { name: string; about: string }[];
  /** The current model server, if one is set. */
  provider: string | null;
  prompts: string[];
  current: { prompt: string; protocol: ProtocolVersion };
}

const PROTOCOLS = [3, 2, 1] as const;
const CODE = { className: "font-mono text-xs", spellCheck: false, autoComplete: "off" };

export function ExperimentForm({
  workspaceId,
  query,
  models,
  provider,
  prompts,
  current,
}: ExperimentFormProps): ReactNode {
  const [blank] = useState({
    traces: true,
    query,
    goldens: false,
    models: [] as string[],
    more: "",
    agent: "",
    prompts: [current.prompt],
    protocols: [current.protocol],
    repeat: "1",
    judge: "",
    name: "",
  });
  // What was typed outlasts a visit to Settings, where a model or a prompt may also be removed.
  const [form, setForm] = useTabState(`rerun ${workspaceId} ${query}`, blank);
  const tickedModels = form.models.filter((name) => models.some((model) => model.name === name));
  const tickedPrompts = form.prompts.filter((name) => prompts.includes(name));
  const request = useRequest<Quote>();
  const [quoted, setQuoted] = useState<typeof form | null>(null);
  const change = (more: Partial<typeof form>): void => setForm({ ...form, ...more });
  const text = (field: "query" | "more" | "agent" | "repeat" | "judge" | "name"): object => ({
    value: form[field],
    onChange: ({ target }: { target: HTMLInputElement }) => change({ [field]: target.value }),
  });
  const wanted: Wanted = {
    ...form,
    query: form.traces ? form.query.trim() : null,
    models: [...tickedModels, ...splitList(provider ? form.more : "")],
    prompts: tickedPrompts,
    repeat: Number(form.repeat),
  };
  const lacks = [
    !form.traces && !form.goldens && "traces or goldens",
    wanted.models.length === 0 && form.agent.trim() === "" && "a model or a command",
    tickedPrompts.length === 0 && "a prompt",
    form.protocols.length === 0 && "a protocol",
  ].find(Boolean);
  const quote = quoted === form && request.result?.ok ? request.result.value : null;

  return (
    <form
      aria-label="New experiment"
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        setQuoted(form);
        request.send(() => quoteExperiment(workspaceId, wanted));
      }}
    >
      <Panel title="Cases">
        <div className="flex items-center gap-3">
          <Checkbox label="Traces that match" checked={form.traces} onChange={() => change({ traces: !form.traces })} />
          <Input
            {...CODE}
            {...text("query")}
            aria-label="Query"
            placeholder="All traces"
            disabled={!form.traces}
            className="flex-1 font-mono text-xs"
          />
        </div>
        <Checkbox label="All goldens" checked={form.goldens} onChange={() => change({ goldens: !form.goldens })} />
      </Panel>
      <Panel title="Variants" description="Every mix of these is tried. The first that you tick is the baseline.">
        <div className="grid grid-cols-[2fr_1fr_auto] gap-x-8 gap-y-3">
          <Ticks
            legend="Models"
            options={models.map(({ name, about }) => ({ value: name, label: name, about }))}
            ticked={form.models}
            onChange={(ticked) => change({ models: ticked })}
            more={<SettingsLink section="named-models">Add a model</SettingsLink>}
          />
          <Ticks
            legend="Prompts"
            options={prompts.map((name) => ({ value: name, label: name }))}
            ticked={form.prompts}
            onChange={(ticked) => change({ prompts: ticked })}
            more={<SettingsLink section="prompts">Write a prompt</SettingsLink>}
          />
          <Ticks
            legend="Protocols"
            options={PROTOCOLS.map((version) => ({ value: version, label: `v${version}` }))}
            ticked={form.protocols}
            onChange={(ticked) => change({ protocols: ticked })}
          />
        </div>
        <div className="mt-3 grid grid-cols-2 gap-3 border-t pt-3">
          {provider && (
            <Field label={`Other models at ${provider}`} hint="Their names, separated by commas.">
              <Input {...CODE} {...text("more")} />
            </Field>
          )}
          <Field label="Your own command" hint="It gets the request and the files on stdin, and prints a reply.">
            <Input {...CODE} {...text("agent")} placeholder="node my-agent.mjs" />
          </Field>
        </div>
      </Panel>
      <Panel title="Options">
        <div className="grid grid-cols-[1fr_6rem_2fr] gap-3">
          <Field label="Name">
            <Input {...text("name")} placeholder="Made from the date" />
          </Field>
          <Field label="Repeats">
            <Input {...text("repeat")} type="number" min={1} max={100} required />
          </Field>
          <Field label="Judge" hint="It gets the request and the files before and after. Exit code 0 passes.">
            <Input {...CODE} {...text("judge")} placeholder="node my-judge.mjs" />
          </Field>
        </div>
      </Panel>
      {quoted === form && <RefusalCallout result={request.result} />}
      {quote && <QuoteCard workspaceId={workspaceId} wanted={wanted} quote={quote} onStarted={() => setForm(blank)} />}
      <div className="flex items-center gap-3">
        <Button type="submit" variant={quote ? "secondary" : "primary"} busy={request.busy} disabled={Boolean(lacks)}>
          Estimate
        </Button>
        <span className="text-xs text-muted">{lacks ? `Choose ${lacks}.` : "Nothing is sent until you start it."}</span>
      </div>
    </form>
  );
}

interface TicksProps<Value> {
  legend: string;
  options: { value: Value; label: string; about?: string }[];
  /** In the order in which they were ticked. */
  ticked: Value[];
  onChange: (ticked: Value[]) => void;
  more?: ReactNode;
}

function Ticks<Value>({ legend, options, ticked, onChange, more }: TicksProps<Value>): ReactNode {
  return (
    <fieldset className="flex min-w-0 flex-col items-start">
      <legend className="mb-1 text-xs font-medium">{legend}</legend>
      {options.map(({ value, label, about }) => (
        <Checkbox
          key={label}
          label={
            <span className="wrap-anywhere">
              {label} {about && <span className="text-xs text-muted">{about}</span>}
            </span>
          }
          checked={ticked.includes(value)}
          onChange={({ target }) =>
            onChange(target.checked ? [...ticked, value] : ticked.filter((one) => one !== value))
          }
        />
      ))}
      {more}
    </fieldset>
  );
}

function SettingsLink({ section, children }: { section: string; children: ReactNode }): ReactNode {
  return (
    <Link prefetch={false} href={`/settings#${section}`} className="link mt-1 text-xs">
      {children}
    </Link>
  );
}
