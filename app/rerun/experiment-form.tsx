"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { experimentHref } from "@/app/components/links";
import { Button, TextLink } from "@/app/components/ui/button";
import { Checkbox, Input } from "@/app/components/ui/form";
import { Panel } from "@/app/components/ui/page-layout";
import { useRequest } from "@/app/components/ui/use-request";
import { useTabState } from "@/app/components/ui/use-tab-state";
import { QuoteCard } from "@/app/experiments/controls";
import { Form, splitList, TextField } from "@/app/settings/form";
import type { ProtocolVersion } from "@/lib/protocol/reply";
import { type Quote, quoteExperiment, type Wanted } from "../experiments/actions";

interface ExperimentFormProps {
  workspaceId: string;
  query: string;
  models: Choice<string>[];
  /** The current model server, if one is set. */
  provider: string | null;
  prompts: Choice<string>[];
  current: { prompt: string; protocol: ProtocolVersion };
}

interface Choice<Value> {
  value: Value;
  label?: string;
  about?: string;
}

const PROTOCOLS = ([3, 2, 1] as const).map((value) => ({ value, label: `v${value}` }));
const HINTS = {
  more: "Their names, separated by commas.",
  agent: "It gets the request and the files on stdin, and prints a reply.",
  judge: "It gets the request and the files before and after. Exit code 0 passes.",
};

export function ExperimentForm(props: ExperimentFormProps): ReactNode {
  const { workspaceId, query, models, provider, prompts, current } = props;
  const router = useRouter();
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
  const tickedModels = form.models.filter((name) => models.some((model) => model.value === name));
  const tickedPrompts = form.prompts.filter((name) => prompts.some((prompt) => prompt.value === name));
  const request = useRequest<Quote>();
  const [quoted, setQuoted] = useState<typeof form | null>(null);
  const change = (more: Partial<typeof form>): void => setForm({ ...form, ...more });
  const text = (field: "query" | "more" | "agent" | "repeat" | "judge" | "name"): object => ({
    value: form[field],
    onChange: ({ target }: { target: HTMLInputElement }) => change({ [field]: target.value }),
  });
  const wanted: Wanted = {
    ...form,
    query: form.traces ? form.query : null,
    models: [...tickedModels, ...splitList(provider ? form.more : "")],
    prompts: tickedPrompts,
  };
  const lacks = [
    !form.traces && !form.goldens && "traces or goldens",
    wanted.models.length === 0 && form.agent.trim() === "" && "a model or a command",
    tickedPrompts.length === 0 && "a prompt",
    form.protocols.length === 0 && "a protocol",
  ].find(Boolean);
  const quote = quoted === form ? request.result : null;
  const estimate = (): void => {
    setQuoted(form);
    request.send(() => quoteExperiment(workspaceId, wanted));
  };
  const open = (name: string): void => {
    setForm(blank);
    router.push(experimentHref(name));
  };

  return (
    <Form aria-label="New experiment" className="space-y-4" onSubmit={estimate}>
      <Panel title="Cases">
        <div className="flex items-center gap-3">
          <Checkbox label="Traces that match" checked={form.traces} onChange={() => change({ traces: !form.traces })} />
          <Input
            {...text("query")}
            spellCheck={false}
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
          <Ticks legend="Models" choices={models} ticked={form.models} onChange={(models) => change({ models })}>
            <TextLink href="/settings#named-models" className="mt-1 text-xs">
              Add a model
            </TextLink>
          </Ticks>
          <Ticks legend="Prompts" choices={prompts} ticked={form.prompts} onChange={(prompts) => change({ prompts })}>
            <TextLink href="/settings#prompts" className="mt-1 text-xs">
              Write a prompt
            </TextLink>
          </Ticks>
          <Ticks
            legend="Protocols"
            choices={PROTOCOLS}
            ticked={form.protocols}
            onChange={(protocols) => change({ protocols })}
          />
        </div>
        <div className="mt-3 grid grid-cols-2 gap-3 border-t pt-3">
          {provider && <TextField label={`Other models at ${provider}`} hint={HINTS.more} code {...text("more")} />}
          <TextField
            label="Your own command"
            hint={HINTS.agent}
            code
            {...text("agent")}
            placeholder="node my-agent.mjs"
          />
        </div>
      </Panel>
      <Panel title="Options">
        <div className="grid grid-cols-[1fr_6rem_2fr] gap-3">
          <TextField label="Name" {...text("name")} placeholder="Made from the date" />
          <TextField label="Repeats" {...text("repeat")} type="number" min={1} max={100} required />
          <TextField label="Judge" hint={HINTS.judge} code {...text("judge")} placeholder="node my-judge.mjs" />
        </div>
      </Panel>
      {quote && <QuoteCard quoted={quote} onStarted={open} />}
      <div className="flex items-center gap-3">
        <Button
          type="submit"
          variant={quote?.ok ? "secondary" : "primary"}
          busy={request.busy}
          disabled={Boolean(lacks)}
        >
          Estimate
        </Button>
        <span className="text-xs text-muted">{lacks ? `Choose ${lacks}.` : "Nothing is sent until you start it."}</span>
      </div>
    </Form>
  );
}

interface TicksProps<Value> {
  legend: string;
  choices: Choice<Value>[];
  /** In the order in which they were ticked. */
  ticked: Value[];
  onChange: (ticked: Value[]) => void;
  children?: ReactNode;
}

function Ticks<Value>({ legend, choices, ticked, onChange, children }: TicksProps<Value>): ReactNode {
  return (
    <fieldset className="flex min-w-0 flex-col items-start">
      <legend className="mb-1 text-xs font-medium">{legend}</legend>
      {choices.map(({ value, label = String(value), about }) => (
        <Checkbox
          key={label}
          label={
            <span className="wrap-anywhere">
              {label} {about && <span className="text-xs text-muted">{about}</span>}
            </span>
          }
          checked={ticked.includes(value)}
          onChange={() => onChange(ticked.includes(value) ? ticked.filter((one) => one !== value) : [...ticked, value])}
        />
      ))}
      {children}
    </fieldset>
  );
}
