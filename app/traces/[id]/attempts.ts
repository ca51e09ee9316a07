import { normalizePath } from "@/lib/protocol/paths";
import type { Action, Edit } from "@/lib/protocol/reply";
import type { TraceAttempt, TraceFailure } from "@/lib/traces/trace-format";

/** The stored file that a failure happened in. */
export function targetOf(attempt?: TraceAttempt, failure?: TraceFailure): TraceAttempt["targets"][number] | undefined {
  const path = normalizePath(failure?.path ?? "");
  return path.ok ? attempt?.targets.find((target) => target.path === path.value) : undefined;
}

/** Actions with real line breaks and no escapes, so that two attempts can be compared line by line. */
export function actionsAsText(actions: Action[]): string {
  const linesOf = (action: Action): string[] => {
    const { kind, path, edits, ...fields }: Action & { edits?: Edit[] } = action;
    return [`${kind} ${path}`, ...fieldLines(fields, ""), ...(edits ?? []).flatMap(editLines)];
  };
  return actions.map((action) => linesOf(action).join("\n")).join("\n\n");
}

/** In a fixed order and without defaults, since two replies may spell the same edit differently. */
function editLines({ op, anchor, occurrence, replace_all, before, after }: Edit, index: number): string[] {
  const fields = { op: op !== "replace" && op, anchor, occurrence, replace_all, before, after };
  return fieldLines(fields, `edit ${index + 1}: `);
}

function fieldLines(fields: object, prefix: string): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    return name === "base_sha256" || name === "to" ? `${name}: ${value}` : [`── ${prefix}${name} ──`, String(value)];
  });
}
