// Whether damage was mended. A later edit of a broken file is flagged neither way, so its text has to be parsed.
import { LRUCache } from "lru-cache";
import { findDamage } from "../damage/find-damage";
import { objectText } from "../traces/objects";
import { storedTrace } from "../traces/read-trace";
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

/** By the hashes of the two texts. A session that grows, or whose page is open, is told again and again. */
const verdicts = new LRUCache<string, boolean>({ max: 10_000 });

/** What became of each harm that a session's edits did. */
export function followDamage(workspace: Workspace, steps: Step[]): FollowedDamage[] {
  return steps.flatMap((step, place) => {
    if (step.type !== "edit" || !step.landed) return [];
    const harms = new Map(step.damage.map((harm) => [`${harm.kind} ${harm.path}`, harm]));
    const lasting = [...harms.values()].filter(({ kind }) => !DOUBTS.includes(kind));
    return lasting.map((harm) => follow(workspace, { step, ...harm }, steps.slice(place + 1)));
  });
}

/** What an edit did to a file, where its trace knows the text on both sides. */
export function fileOfEdit(workspace: Workspace, { trace_id }: EditStep, path: string): TraceFile | undefined {
  return storedTrace(workspace, trace_id)?.files.find((file) => file.path === path || file.to === path);
}

/** Null for no file, and undefined where the text was not kept. */
export function storedText(workspace: Workspace, hash: string | null | undefined): string | null | undefined {
  return hash === null ? null : objectText(workspace, hash);
}

function follow(
  workspace: Workspace,
  harm: Omit<FollowedDamage, "mended" | "mended_by">,
  later: Step[],
): FollowedDamage {
  const { kind, path } = harm;
  const writes = later.filter((step) => writtenBy(step).includes(path));
  if (writes.length === 0) return { ...harm, mended: false, mended_by: null };
  const soundHash = fileOfEdit(workspace, harm.step, path)?.sha256_before;
  const isMendedIn = (hash: string | null | undefined): boolean | null => {
    const [sound, text] = [storedText(workspace, soundHash), storedText(workspace, hash)];
    if (text === null) return true;
    if (text === undefined || sound === undefined) return null;
    const kinds: string[] = findDamage(path, sound, text).map((found) => found.kind);
    if (kinds.includes(kind)) return false;
    // A file that does not parse is searched for nothing else.
    return kinds.includes("syntax") || kinds.includes("unchecked") ? null : true;
  };

  let mended: boolean | null = null;
  for (const step of writes.filter((_, place) => place < MAX_VERSIONS || place === writes.length - 1)) {
    const hash = step.type === "edit" ? fileOfEdit(workspace, step, path)?.sha256_after : undefined;
    const key = `${kind} ${soundHash} ${hash} ${path}`;
    mended = verdicts.get(key) ?? isMendedIn(hash);
    if (mended !== null) verdicts.set(key, mended);
    if (mended) return { ...harm, mended, mended_by: step.id };
  }
  return { ...harm, mended, mended_by: null };
}
