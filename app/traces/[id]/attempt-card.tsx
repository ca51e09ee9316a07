import clsx from "clsx";
import { Tabs as RadixTabs } from "radix-ui";
import type { ReactNode } from "react";
import { Badge, CodeBadge } from "@/app/components/ui/badge";
import { formatCount, formatDuration } from "@/app/components/ui/format";
import type { Trace } from "@/lib/traces/trace-format";
import { attemptName, verdictWithoutFailure } from "./attempts";

/** One attempt in the row of attempts: what it was, what it cost and what came of it. */
export function AttemptCard({ trace, index }: { trace: Trace; index: number }): ReactNode {
  const attempt = trace.attempts[index];
  if (!attempt) return null;
  const { protocol, failures, usage, duration_ms } = attempt;
  const [first] = failures;
  const verdict = verdictWithoutFailure(trace, index);
  const costs = [
    usage && `${formatCount(usage.input_tokens + usage.output_tokens)} tokens`,
    duration_ms > 0 && formatDuration(duration_ms),
  ];

  return (
    <RadixTabs.Trigger
      value={String(index)}
      className={clsx(
        "flex min-w-0 flex-1 basis-56 flex-col gap-1 border-r border-b px-3 py-2 text-left -outline-offset-2",
        "hover:bg-subtle data-[state=active]:bg-surface data-[state=active]:shadow-[inset_0_2px_var(--color-accent)]",
      )}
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
    </RadixTabs.Trigger>
  );
}
