import type { Tone } from "@/app/components/ui/badge";
import { normalizePath } from "@/lib/protocol/paths";
import type { Action, Edit } from "@/lib/protocol/reply";
import type { Trace, TraceAttempt, TraceFailure } from "@/lib/traces/trace-format";

/** One failure of one attempt, both counted from 0. */
export interface Place {
  attempt: number;
  failure: number;
}

/** Where the page opens: the first edit or hunk that missed, else the first failure of any kind, else the end. */
export function openingPlace({ attempts }: Trace): Place {
  const failures = attempts.flatMap(({ failures }, attempt) =>
    failures.map(({ edit_index }, failure) => ({ place: { attempt, failure }, isEdit: edit_index !== null })),
  );
  const first = failures.find(({ isEdit }) => isEdit) ?? failures[0];
  return first?.place ?? { attempt: Math.max(0, attempts.length - 1), failure: 0 };
}

/** The stored file that a failure happened in. */
export function targetOf(attempt: TraceAttempt, failure?: TraceFailure): TraceAttempt["targets"][number] | undefined {
  const path = normalizePath(failure?.path ?? "");
  return path.ok ? attempt.targets.find((target) => target.path === path.value) : undefined;
}

const KIND_NAMES = new Map([
  ["initial", "First reply"],
  ["context", "With more context"],
  ["format_repair", "Format repair"],
  ["local_repair", "Local repair"],
  ["repair", "Repair"],
  ["fallback", "Fallback"],
  ["mend", "Mend"],
  ["unmended", "First proposal again"],
  ["revision", "Revised by hand"],
  ["write", "Write"],
]);

export function attemptName({ kind }: TraceAttempt): string {
  return KIND_NAMES.get(kind) ?? kind;
}

/** What came of an attempt that has no failure. */
export function verdictWithoutFailure(trace: Trace, index: number): { tone: Tone; text: string } {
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

/** Actions with real line breaks and no escapes, so that two attempts can be compared line by line. */
export function actionsAsText(actions: Action[]): string {
  return actions.map((action) => [`${action.kind} ${action.path}`, ...fieldLines(action)].join("\n")).join("\n\n");
}

function fieldLines(action: Action): string[] {
  const hashLine = (hash: string | undefined): string => `base_sha256: ${hash ?? "(none)"}`;
  switch (action.kind) {
    case "CREATE_FILE":
    case "UPDATE_FILE":
      return [heading("content"), action.content];
    case "PATCH_FILE":
      return [hashLine(action.base_sha256), heading("patch"), action.patch];
    case "EDIT_FILE":
      return [hashLine(action.base_sha256), ...(action.edits ?? []).flatMap(editLines)];
    case "MOVE_FILE":
      return [`to: ${action.to}`];
    case "DELETE_FILE":
    case "CREATE_DIR":
    case "DELETE_DIR":
      return [];
  }
}

function editLines({ op, anchor, before, after, occurrence, replace_all }: Edit, index: number): string[] {
  const fields = {
    op: op === "replace" ? undefined : op,
    anchor,
    occurrence,
    replace_all: replace_all || undefined,
    before,
    after,
  };
  return Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : [heading(`edit ${index + 1}: ${name}`), String(value)],
  );
}

function heading(name: string): string {
  return `── ${name} ──`;
}
