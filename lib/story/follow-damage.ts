// Whether damage was mended. A later edit of a broken file is flagged neither way, so its text has to be parsed.
import { findDamage } from "../damage/find-damage";
import { readObject } from "../traces/objects";
import { readTrace } from "../traces/read-trace";
import type { TraceFile } from "../traces/trace-format";
import type { Workspace } from "../workspace/workspace";
import { type EditStep, type Step, writtenBy } from "./steps";

export interface FollowedDamage {
  /** The edit that did it. */
  step: EditStep;
  kind: string;
  path: string;
  /** Null where the file was written again, and its text is not known. */
  mended: boolean | null;
  /** The id of the first step after which the file was seen to be sound. */
  mended_by: string | null;
}

/** These doubt an edit, and leave nothing to mend. */
const DOUBTS = ["ambiguous", "unchecked"];
/** Each costs a parse. Past these, only the file's last version is judged. */
const MAX_VERSIONS = 8;
const MAX_VERDICTS = 10_000;

/** By the hashes of the two texts. A session that grows, or whose page is open, is told again and again. */
const verdicts = new Map<string, boolean>();

/** What became of each harm that a session's edits did. */
export function followDamage(workspace: Workspace, steps: Step[]): FollowedDamage[] {
  return steps.flatMap((step, place) => {
    if (step.type !== "edit" || !step.landed) return [];
    const harms = new Map(step.damage.map((harm) => [`${harm.kind} ${harm.path}`, harm]));
    return [...harms.values()].flatMap(({ kind, path }) =>
      DOUBTS.includes(kind) ? [] : { step, kind, path, ...follow(workspace, step, kind, path, steps.slice(place + 1)) },
    );
  });
}

/** What an edit did to a file, where its trace knows the text on both sides. */
export function fileOfEdit(workspace: Workspace, { trace_id }: EditStep, path: string): TraceFile | undefined {
  const stored = readTrace(workspace, trace_id);
  return stored.ok ? stored.value.trace.files.find((file) => file.path === path || file.to === path) : undefined;
}

/** Null for no file, and undefined where the text was not kept. */
export function storedText(workspace: Workspace, hash: string | null | undefined): string | null | undefined {
  if (!hash) return hash === null ? null : undefined;
  const text = readObject(workspace, hash);
  return text.ok ? text.value : undefined;
}

function follow(
  workspace: Workspace,
  edit: EditStep,
  kind: string,
  path: string,
  later: Step[],
): Pick<FollowedDamage, "mended" | "mended_by"> {
  const writes = later.filter((step) => writtenBy(step).includes(path));
  if (writes.length === 0) return { mended: false, mended_by: null };
  const sound = fileOfEdit(workspace, edit, path)?.sha256_before;
  let mended: boolean | null = null;
  for (const step of writes.filter((_, place) => place < MAX_VERSIONS || place === writes.length - 1)) {
    const file = step.type === "edit" ? fileOfEdit(workspace, step, path) : undefined;
    const key = JSON.stringify([kind, path, sound, file?.sha256_after]);
    mended =
      verdicts.get(key) ??
      isMended(kind, path, storedText(workspace, sound), storedText(workspace, file?.sha256_after));
    if (verdicts.size === MAX_VERDICTS) verdicts.clear();
    if (file && mended !== null) verdicts.set(key, mended);
    if (mended) return { mended, mended_by: step.id };
  }
  return { mended, mended_by: null };
}

function isMended(
  kind: string,
  path: string,
  sound: string | null | undefined,
  text: string | null | undefined,
): boolean | null {
  if (text === null) return true;
  if (text === undefined || sound === undefined) return null;
  const kinds: string[] = findDamage(path, sound, text).map((found) => found.kind);
  if (kinds.includes(kind)) return false;
  // A file that does not parse is searched for nothing else.
  return kinds.includes("syntax") || kinds.includes("unchecked") ? null : true;
}
