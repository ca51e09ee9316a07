// Parts of a run that its session and its trace both show.
import clsx from "clsx";
import type { ReactNode } from "react";
import type { Trace } from "@/lib/traces/trace-format";
import type { Tone } from "../ui/badge";
import { formatDuration } from "../ui/format";
import { Scroller } from "../ui/page-layout";

const ATTEMPT_NAMES = new Map([
  ["initial", "First reply"],
  ["context", "Reply with more context"],
  ["format_repair", "Format repair"],
  ["local_repair", "Local repair"],
  ["repair", "Repair"],
  ["fallback", "Fallback"],
  ["mend", "Mend"],
  ["unmended", "First proposal again"],
  ["revision", "Revision by hand"],
  ["write", "Write"],
]);

export function attemptName({ kind }: { kind: string }): string {
  return ATTEMPT_NAMES.get(kind) ?? kind;
}

export function checkVerdict(check: Omit<NonNullable<Trace["check"]>, "rewritten">): { tone: Tone; text: string } {
  if (check.passed) return { tone: "success", text: "passed" };
  if (check.cancelled) return { tone: "neutral", text: "cancelled" };
  if (check.timed_out) return { tone: "danger", text: "timed out" };
  return { tone: "danger", text: check.exit_code === null ? "failed" : `failed (exit ${check.exit_code})` };
}

/** A program's or a model's raw text. With `follows`, it stays scrolled to its end, where a failure is usually told. */
export function Output({ label, text, follows }: { label: string; text: string; follows?: boolean }): ReactNode {
  return (
    <Scroller
      aria-label={label}
      className={clsx("flex max-h-72 rounded-md bg-subtle", follows ? "flex-col-reverse" : "flex-col")}
    >
      <pre className="p-2.5 font-mono text-xs whitespace-pre-wrap wrap-anywhere">{text}</pre>
    </Scroller>
  );
}

const EVENT_COLOURS = new Map([
  ["VALIDATION_FAILED", "text-danger"],
  ["APPLY_ROLLBACK", "text-danger"],
  ["LLM_RESPONSE_REPAIR_RETRY", "text-warning"],
  ["LLM_RESPONSE_FORMAT_FALLBACK", "text-warning"],
  ["PROTOCOL_FALLBACK", "text-warning"],
  ["PREVIEW_READY", "text-success"],
  ["APPLY_SUCCESS", "text-success"],
]);

interface EventListProps {
  events: { at: string | number; event: string; fields: object }[];
  startedAt: string;
}

/** What the run wrote to stderr, each line with its time in UTC and since the start. */
export function EventList({ events, startedAt }: EventListProps): ReactNode {
  const rows = events.map(({ at, event, fields }, order) => {
    const time = new Date(at);
    const elapsed = Math.max(0, time.getTime() - Date.parse(startedAt));
    const details = Object.entries(fields).map(
      ([name, value]) => `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`,
    );
    return (
      <li key={order} className="flex gap-3">
        <span className="shrink-0 text-muted">{time.toJSON()?.slice(-13) ?? at}</span>
        <span className="w-20 shrink-0 text-right text-muted">{elapsed >= 0 && `+${formatDuration(elapsed)}`}</span>
        <span className="text-muted wrap-anywhere">
          <span className={clsx("inline-block min-w-[26ch] font-medium", EVENT_COLOURS.get(event) ?? "text-ink")}>
            {event}
          </span>{" "}
          {details.join(" ")}
        </span>
      </li>
    );
  });
  return (
    <ol aria-label="Events" className="font-mono text-[11px]/5">
      {rows}
    </ol>
  );
}
