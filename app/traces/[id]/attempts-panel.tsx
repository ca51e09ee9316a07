import { parseAsIndex, parseAsString, useQueryStates } from "nuqs";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { attemptName } from "@/app/components/run/run-parts";
import { Badge, CodeBadge, type Tone } from "@/app/components/ui/badge";
import { formatCount, formatDuration } from "@/app/components/ui/format";
import type { Trace, TraceAttempt } from "@/lib/traces/trace-format";
import { ComparisonTab, TextTab } from "./attempt-texts";
import type { TraceModel } from "./trace-model";
import { VerdictTab } from "./verdict-tab";

/** What is being looked at lies in the address, so that a link or a reload shows the same. */
const PLACE_IN_URL = { attempt: parseAsIndex, failure: parseAsIndex, tab: parseAsString };

const TAB =
  "-mb-px h-9 border-b-2 border-transparent px-2.5 font-medium text-muted -outline-offset-2 hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink";

/** The attempts side by side, and below them the chosen one. */
export function Attempts({ model }: { model: TraceModel }): ReactNode {
  const { trace, opening } = model;
  const [place, setPlace] = useQueryStates(PLACE_IN_URL);
  const index = place.attempt !== null && trace.attempts[place.attempt] ? place.attempt : opening.attempt;
  const verdict = <VerdictTab model={model} index={index} />;
  // An agent's call is one attempt, and its log holds no prompt.
  if (trace.agent) return verdict;

  const tabs = [
    { value: "verdict", label: "Verdict", content: verdict },
    { value: "prompt", label: "Prompt", content: <TextTab trace={trace} index={index} part="prompt" /> },
    { value: "reply", label: "Raw reply", content: <TextTab trace={trace} index={index} part="reply" /> },
  ];
  const comparison = <ComparisonTab model={model} index={index} />;
  if (index > 0) tabs.push({ value: "diff", label: "Against the attempt before", content: comparison });
  const { value: tab = "verdict", content = verdict } = tabs.find(({ value }) => value === place.tab) ?? {};
  const parts = (
    <Tabs.Root value={tab} onValueChange={(chosen) => setPlace({ tab: chosen === "verdict" ? null : chosen })}>
      <Tabs.List aria-label={`Attempt ${index + 1}`} className="flex flex-wrap gap-1 border-b px-0.5">
        {tabs.map(({ value, label }) => (
          <Tabs.Trigger key={value} value={value} className={TAB}>
            {label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content key={tab} value={tab} className="-outline-offset-2">
        {content}
      </Tabs.Content>
    </Tabs.Root>
  );
  return (
    <Tabs.Root value={String(index)} onValueChange={(value) => setPlace({ attempt: Number(value), failure: null })}>
      <Tabs.List aria-label="Attempts, in order" className="-mr-px flex flex-wrap bg-subtle/60">
        {trace.attempts.map((attempt, each) => (
          <AttemptCard key={each} trace={trace} attempt={attempt} index={each} />
        ))}
      </Tabs.List>
      <Tabs.Content key={index} value={String(index)} tabIndex={-1} className="outline-none">
        {model.foreign || !model.keepsText ? verdict : parts}
      </Tabs.Content>
    </Tabs.Root>
  );
}

/** One attempt in the row of attempts: what it was, what it cost and what came of it. */
function AttemptCard({ trace, attempt, index }: { trace: Trace; attempt: TraceAttempt; index: number }): ReactNode {
  const { protocol, failures, usage, duration_ms } = attempt;
  const [first] = failures;
  const verdict = verdictWithoutFailure(trace, index);
  const costs = [
    usage && `${formatCount(usage.input_tokens + usage.output_tokens)} tokens`,
    duration_ms > 0 && formatDuration(duration_ms),
  ];

  return (
    <Tabs.Trigger
      value={String(index)}
      className="flex min-w-0 flex-1 basis-56 flex-col gap-1 border-r border-b px-3 py-2 text-left -outline-offset-2 hover:bg-subtle data-[state=active]:bg-surface data-[state=active]:shadow-[inset_0_2px_var(--color-accent)]"
    >
      <span className="flex items-baseline gap-1.5">
        <span className="text-muted tabular-nums">{index + 1}</span>{" "}
        <span className="truncate font-semibold">{attemptName(attempt)}</span>{" "}
        {protocol > 0 && <span className="font-mono text-xs text-muted">v{protocol}</span>}{" "}
        <span className="ml-auto text-xs whitespace-nowrap text-muted">{costs.filter(Boolean).join(" · ")}</span>
      </span>
      <span className="flex flex-wrap items-center gap-1.5 text-xs text-muted">
        {first ? <CodeBadge code={first.code} /> : <Badge tone={verdict.tone}>{verdict.text}</Badge>} {first?.cause}
        {failures.length > 1 && <span> +{failures.length - 1} more</span>}
      </span>
    </Tabs.Trigger>
  );
}

/** What came of an attempt that has no failure. */
function verdictWithoutFailure(trace: Trace, index: number): { tone: Tone; text: string } {
  const next = trace.attempts[index + 1];
  if (next?.kind === "context") return { tone: "neutral", text: "Asked for context" };
  if (next?.kind === "unmended") return { tone: "warning", text: "Did no better" };
  if (next) return { tone: "success", text: "Previewed" };
  if (trace.mode === "online" && trace.outcome === "no_changes") return { tone: "success", text: "Answered" };
  return LAST_VERDICTS[trace.outcome];
}

const LAST_VERDICTS: Record<Trace["outcome"], { tone: Tone; text: string }> = {
  running: { tone: "accent", text: "Under way" },
  planned: { tone: "info", text: "Made a plan" },
  previewed: { tone: "success", text: "Previewed" },
  applied: { tone: "success", text: "Applied" },
  no_changes: { tone: "neutral", text: "Nothing to change" },
  failed: { tone: "danger", text: "Failed" },
  rolled_back: { tone: "warning", text: "Written, then rolled back" },
  discarded: { tone: "neutral", text: "Discarded" },
  interrupted: { tone: "warning", text: "Interrupted" },
  unknown: { tone: "neutral", text: "No error recorded" },
};
