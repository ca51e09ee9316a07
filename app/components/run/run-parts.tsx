// Parts of a run that its session and its trace both show.
import clsx from "clsx";
import { Info, type LucideIcon, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { labelOf } from "@/lib/engine/change";
import type { Trace, TraceFile } from "@/lib/traces/trace-format";
import type { Tone } from "../ui/badge";
import { Chevron } from "../ui/disclosure";
import { Segmented } from "../ui/form";
import { formatCount, formatDuration } from "../ui/format";
import { Sentence } from "../ui/notices";
import { Scroller } from "../ui/page-layout";
import { useTabState } from "../ui/use-tab-state";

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

interface FileSectionProps {
  file: Omit<TraceFile, "diff">;
  /** Without `onToggle`, this is only how it starts. */
  isOpen: boolean;
  onToggle?: () => void;
  /** A tick box, ahead of the path. */
  tick?: ReactNode;
  badge: ReactNode;
  /** Buttons and counts, ahead of the sizes. */
  actions?: ReactNode;
  /** A line that stays in view with the path. */
  hint?: ReactNode;
  id?: string;
  /** The diff; only drawn while the file is open. */
  children: ReactNode;
}

/** One file of a change: its path, sizes, notes and warnings, and its diff on demand. */
export function FileSection(props: FileSectionProps): ReactNode {
  const { file, onToggle, tick, badge, actions, hint, id, children } = props;
  const [chosen, setChosen] = useState<boolean | null>(null);
  const isOpen = chosen ?? props.isOpen;
  const sizes = [file.bytes_before, file.bytes_after].map((bytes) => (bytes === null ? "none" : formatCount(bytes)));
  const remarks = (texts: string[], Icon: LucideIcon, colours: string): ReactNode =>
    [...new Set(texts)].map((text) => (
      <p key={text} className={clsx("flex gap-1.5 border-t px-3 py-1.5 text-xs wrap-anywhere", colours)}>
        <Icon className="mt-px size-3.5 shrink-0" />
        <Sentence text={text} />
      </p>
    ));
  return (
    <section id={id} aria-label={file.path} className="scroll-mt-6 [section+&]:border-t">
      <div className={clsx("bg-subtle px-3", isOpen && "sticky top-(--bars,2.75rem) z-10 -mb-px border-b")}>
        <div className="flex min-h-8 items-center gap-2">
          {tick}
          <button
            type="button"
            aria-expanded={isOpen}
            onClick={onToggle ?? (() => setChosen(!isOpen))}
            className="flex min-h-8 min-w-0 flex-1 items-center gap-1.5 py-1 text-left -outline-offset-2"
          >
            <Chevron isOpen={isOpen} />
            <span className="font-mono text-xs font-medium wrap-anywhere">{labelOf(file)}</span> {badge}
          </button>
          {actions}
          {(file.bytes_before ?? file.bytes_after) !== null && (
            <span className="shrink-0 pl-1 font-mono text-xs text-muted tabular-nums">{sizes.join(" → ")} bytes</span>
          )}
        </div>
        {hint && <p className="pb-1.5 text-xs text-muted">{hint}</p>}
      </div>
      {remarks(file.warnings, TriangleAlert, "bg-warning-soft text-warning")}
      {remarks(file.notes, Info, "text-muted")}
      {isOpen && <div className="border-t">{children}</div>}
    </section>
  );
}

const LAYOUTS = { side_by_side: "Side by side", inline: "Inline" };

export function LayoutChoice(): ReactNode {
  const [layout, setLayout] = useTabState("diff-layout", "side_by_side");
  return <Segmented label="Diff layout" options={LAYOUTS} value={layout} onChange={setLayout} />;
}

/** Whether two texts, given as such or by their sizes, are compared in one column: by the user's choice, or as one is empty. */
export function useIsInline(before: string | number | null, after: string | number | null): boolean {
  return useTabState("diff-layout", "side_by_side" as string)[0] === "inline" || !before || !after;
}
