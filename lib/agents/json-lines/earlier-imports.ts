// Releases before 0.2.0 made a trace's id from only some of its line's fields. This finds their traces.
import { isDeepStrictEqual } from "node:util";
import { sha256 } from "../../protocol/sha256";
import type { JsonObject } from "../../traces/loose-json";
import { hasTrace, storedTrace } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";
import { countingRepeats } from "../call/call-id";
import type { ParsedEdit } from "./foreign-edit";

const MAX_GOAL_CHARS = 100_000;

type Labels = Record<string, string>;

/** Gives a test of whether such a trace stands for a line. Call it for every line of one file, in order. */
export function earlierImports(workspace: Workspace): (edit: ParsedEdit, given: JsonObject, labels: Labels) => boolean {
  const [nextId, nextFirstId] = [countingRepeats(), countingRepeats()];
  const traceOf = (id: string): Trace | null => (hasTrace(workspace, id) ? storedTrace(workspace, id) : null);
  return (edit, given, labels) => {
    const { key, firstKey } = keysOf(edit, given);
    const [id, firstId] = [nextId(key), nextFirstId(firstKey)];
    const trace = traceOf(id);
    const first = id === firstId ? trace : traceOf(firstId);
    // The first release gave a trace no `file_text`, and kept none of the fields that could tell two lines apart.
    return (first !== null && first.file_text === undefined) || (trace !== null && hasSameFields(trace, edit, labels));
  };
}

/** `firstKey` is the first release's: it knew fewer fields, and read a time with no zone as local. */
function keysOf(edit: ParsedEdit, given: JsonObject): { key: string; firstKey: string } {
  const { path, file, model, session, created_at, prompt, reply, id, timestamp, action } = edit;
  const texts = [given.before ?? given.old_string, given.after ?? given.new_string, given.anchor];
  const localTime = typeof given.created_at === "string" ? new Date(given.created_at).toJSON() : created_at;
  const keyAt = (time: unknown): string =>
    sha256(JSON.stringify([path, file, ...texts, model, session, time, prompt, reply]));
  const base = keyAt(created_at);
  const isPlain = texts[0] !== undefined && !given.occurrence && !given.replace_all && !id && !timestamp;
  return {
    key: isPlain ? base : sha256(JSON.stringify([base, action, id, timestamp])),
    firstKey: localTime === created_at ? base : keyAt(localTime),
  };
}

/** Compares the fields that the id left out. A trace has the start of a long goal, and may have been told to keep none. */
function hasSameFields(trace: Trace, { goal, duration_ms }: ParsedEdit, labels: Labels): boolean {
  // The trace of a protected file has neither its goal nor its metadata.
  if (trace.error_code === "ERR_PROTECTED_PATH") {
    return Object.entries(trace.labels ?? {}).every(([key, value]) => labels[key] === value);
  }
  const isSameGoal = goal ? trace.goal === goal.slice(0, MAX_GOAL_CHARS) : trace.goal.startsWith("Edit ");
  return (
    (isSameGoal || trace.goal === "") &&
    trace.duration_ms === (duration_ms ?? null) &&
    isDeepStrictEqual(trace.labels ?? {}, labels)
  );
}
