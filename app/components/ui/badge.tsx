import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { explainValue } from "@/lib/query/explain-value";
import type { QueryKey } from "@/lib/query/keys";
import type { Outcome } from "@/lib/traces/trace-format";

const TONES = {
  neutral: "bg-subtle text-muted",
  accent: "bg-accent-soft text-accent",
  info: "bg-info-soft text-info",
  success: "bg-success-soft text-success",
  warning: "bg-warning-soft text-warning",
  danger: "bg-danger-soft text-danger",
};

export type Tone = keyof typeof TONES;

type BadgeProps = ComponentProps<"span"> & { tone?: Tone };

export function Badge({ tone = "neutral", className, ...rest }: BadgeProps): ReactNode {
  return <span className={clsx("badge", TONES[tone], className)} {...rest} />;
}

const OUTCOME_TONES: Record<Outcome, Tone> = {
  running: "accent",
  planned: "info",
  previewed: "info",
  applied: "success",
  no_changes: "neutral",
  failed: "danger",
  rolled_back: "warning",
  discarded: "neutral",
  interrupted: "warning",
  unknown: "neutral",
};

export function OutcomeBadge({ outcome }: { outcome: Outcome }): ReactNode {
  return (
    <Badge tone={OUTCOME_TONES[outcome]} data-outcome={outcome}>
      {outcome.replace("_", " ")}
    </Badge>
  );
}

/** A value of a query's key, such as a cause, with its meaning on hover. */
export function ValueBadge({ of, value, ...look }: { of: QueryKey; value: string } & BadgeProps): ReactNode {
  return (
    <Badge title={explainValue(of, value)} {...look}>
      {value}
    </Badge>
  );
}

/** Give a code that the run got past a quieter tone. */
export function CodeBadge({ code, tone = "danger" }: { code: string; tone?: Tone }): ReactNode {
  return <ValueBadge of="code" value={code} tone={tone} className="font-mono text-[11px]" />;
}

export function ScriptedBadge(): ReactNode {
  return (
    <Badge tone="accent" title="The replies come from the sample's script. No model is asked.">
      scripted
    </Badge>
  );
}
