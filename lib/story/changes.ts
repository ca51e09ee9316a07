// What a stretch of a session did to each file, as diffs.
import { unifiedDiff } from "../engine/plan/describe-changes";
import { actionsIn, type JsonObject, objectsIn, stringIn } from "../traces/loose-json";
import { storedTrace } from "../traces/read-trace";
import type { Workspace } from "../workspace/workspace";
import { fileOfEdit, storedText } from "./follow-damage";
import { type EditStep, type Step, writtenBy } from "./steps";

export interface ChangedFile {
  path: string;
  edits: number;
  /** The commands that wrote it. What they wrote is not known. */
  commands: number;
  /** Hunks, with no header; empty where none is known. Null past the budget: ask for this file alone. */
  diff: string | null;
  /** The diff is from before the first edit to after the last. Otherwise it is each edit in turn, as it was sent. */
  isNet: boolean;
}

/** What one page reads and shows. */
const MAX_TRACES = 300;
const MAX_CHARS = 300_000;

/** The files that these steps wrote, in the order in which they first did. */
export function changesOf(workspace: Workspace, steps: Step[], onlyPath?: string): ChangedFile[] {
  const writers = new Map<string, Step[]>();
  for (const step of steps) {
    // A change that was rolled back is what its check failed on.
    const paths =
      step.type === "edit" && step.outcome === "rolled_back" && step === steps.at(-1) ? step.paths : writtenBy(step);
    for (const path of paths.filter((each) => each === (onlyPath ?? each))) {
      if (!writers.get(path)?.push(step)) writers.set(path, [step]);
    }
  }
  let [traces, chars] = [0, 0];
  return [...writers].map(([path, all]) => {
    const edits = all.filter((step) => step.type === "edit");
    const counts = { path, edits: edits.length, commands: all.length - edits.length };
    if (traces > MAX_TRACES || chars > MAX_CHARS)
      return { ...counts, diff: edits.length > 0 ? null : "", isNet: false };
    const net = netDiff(workspace, path, edits);
    const diff = net ?? edits.map((edit) => diffOfEdit(workspace, edit, path)).join("");
    traces += net === null ? edits.length : 2;
    chars += diff.length;
    return { ...counts, diff, isNet: net !== null };
  });
}

/** What one edit did to a file: its diff where the file's text was known, and otherwise what was sent. */
export function diffOfEdit(workspace: Workspace, { trace_id }: EditStep, path: string): string {
  const trace = storedTrace(workspace, trace_id);
  const known = trace?.files.find((file) => file.path === path)?.diff;
  if (known) return hunksIn(known);
  const actions = actionsIn(trace?.validated_json).filter((action) => action.path === path);
  return actions.map(diffOfAction).join("");
}

function netDiff(workspace: Workspace, path: string, edits: EditStep[]): string | null {
  const [first, last] = [edits[0], edits.at(-1)].map((edit) => edit && fileOfEdit(workspace, edit, path));
  if (!first || !last) return null;
  // A file that moves leaves one path, and comes to another.
  const before = first.to === path ? null : storedText(workspace, first.sha256_before);
  const after = last.to !== undefined && last.to !== path ? null : storedText(workspace, last.sha256_after);
  return before === undefined || after === undefined ? null : hunksIn(unifiedDiff(path, before, after));
}

function diffOfAction({ patch, content, edits }: JsonObject): string {
  if (typeof patch === "string") return `${hunksIn(patch.replace(/^\*\*\* End .*/gm, "")).trimEnd()}\n`;
  const ended = (text: unknown): string => stringIn(text)?.replace(/(?<=[^\n])$/, "\n") ?? "";
  const pairs: JsonObject[] = typeof content === "string" ? [{ after: content }] : objectsIn(edits);
  const diffs = pairs.map(({ before, after }) => hunksIn(unifiedDiff("", ended(before), ended(after))));
  // These lines' numbers in the file are not known.
  return diffs.join("").replace(/^@@.*/gm, "@@");
}

function hunksIn(diff: string): string {
  const start = diff.search(/^@@/m);
  return start >= 0 ? diff.slice(start) : diff.replace(/^(\*\*\*|---|\+\+\+) .*\n?/gm, "");
}
