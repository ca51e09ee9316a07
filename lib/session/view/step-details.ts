// The heavy parts of a step, which a page fetches only when they are opened.
import { type Change, type FileChange, finalPathOf, newTextOf, oldEntryOf } from "../../engine/change";
import type { Damage } from "../../engine/damage";
import type { Failure, LineRange } from "../../engine/failure";
import { describeChanges } from "../../engine/plan/describe-changes";
import { type Snapshot, snapshotAt } from "../../engine/snapshot";
import { type Hunk, hunksOf, terminated } from "../../engine/text/hunks";
import { pathOf } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { type Result, refuse, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { condensePrompt } from "../../research/condense";
import { finalChanges, finalDamage, ownTurn } from "../../run/preview";
import { promptText } from "../../run/prompts/build-prompt";
import { currentReview } from "../../run/review";
import type { Proposal } from "../../run/run-state";
import { linesShown } from "../../traces/trace-of-run";
import type { Step } from "../store/session";

/** Past this, two whole texts would stall the browser, and the unified diff says the same. */
const MAX_COMPARED_BYTES = 2 * 1024 * 1024;

/** The changes of a step: those that it lists, those that a review starts from, or what its reply did to the draft. */
export type ChangePart = "listed" | "proposal" | "turn";

export type FileDetail = { version: string } & (
  | { type: "texts"; before: string; after: string; hunks: Hunk[]; damage: Damage[]; is_editable: boolean }
  /** For a folder, a link, or a file that is binary or very large. */
  | { type: "diff"; diff: string }
);

export interface MissDetail {
  path: string;
  file_text: string | null;
  actions: Action[];
  failure: Failure;
  shown: LineRange[] | null;
}

const noSuch = (part: string): Result<never> =>
  refuse("ERR_NOT_FOUND", `This step has no such ${part}. Reload the page.`);

/** A prompt as it is pasted into a chat. `new` leaves out what that chat has seen. */
export function promptOf(step: Step, attempt: number, part: "new" | "full"): Result<string> {
  if (step.type === "research") return succeed(promptText(condensePrompt(step.query, step.pages)));
  const prompt = step.run.state.attempts[attempt]?.prompt;
  if (!prompt) return noSuch("prompt");
  return succeed((part === "new" ? prompt.news : null) ?? promptText(prompt.messages));
}

/** One change with what it starts from, which is all that another thread needs to compare its texts. */
export interface OneChange {
  change: Change;
  snapshot: Snapshot;
  damage: Damage[];
}

/** The change of a step whose file ends up at a path. */
export function changeOf(step: Step, path: string, part: ChangePart): Result<OneChange> {
  const state = step.type === "run" ? step.run.state : null;
  if (!state?.preview) return noSuch("file");
  const turn = part === "turn" ? state.preview.turn : part === "listed" && ownTurn(state);
  const whole = { ...state.preview, changes: finalChanges(state) };
  const proposal = turn || (part === "proposal" && currentReview(state)?.proposal) || whole;
  const change =
    proposal.changes.findLast((each) => finalPathOf(each) === path) ??
    proposal.changes.find((each) => each.path === path);
  const snapshot = change && startOf(change, proposal);
  if (!change || !snapshot) return noSuch("file");
  return succeed({ change, snapshot, damage: finalDamage(state).filter((each) => each.path === finalPathOf(change)) });
}

function startOf(change: Change, { changes, snapshots }: Proposal): Snapshot {
  const entry = oldEntryOf(change, changes, snapshots) ?? { type: "absent" };
  return { real_path: change.path, ...snapshotAt(snapshots, change.path), entry };
}

export function describeChange(change: Change, proposal: Proposal): FileChange {
  const [file] = describeChanges([change], { [change.path]: startOf(change, proposal) });
  if (!file) throw new Error("Each change has a description.");
  return file;
}

export function versionOf({ path, sha256_before, sha256_after }: FileChange): string {
  return sha256(JSON.stringify([path, sha256_before, sha256_after]));
}

/** A file before and after its change. */
export function fileOf({ change, snapshot, damage }: OneChange): FileDetail {
  const file = describeChange(change, { changes: [change], snapshots: { [change.path]: snapshot } });
  const version = versionOf(file);
  const before = snapshot.entry.type === "text" ? snapshot.entry.text : "";
  const text = newTextOf(change);
  const deletesText = change.op === "delete_file" && snapshot.entry.type === "text" && !snapshot.link;
  const isSmall = Math.max(file.bytes_before ?? 0, file.bytes_after ?? 0) <= MAX_COMPARED_BYTES;
  if (!isSmall || (text === undefined && !deletesText)) return { version, type: "diff", diff: file.diff };
  const after = text ?? "";
  // A final newline that only comes from normalising the endings is counted in a note, not painted.
  const shownBefore = "final_newline_added" in change && change.final_newline_added ? terminated(before) : before;
  const hunks = hunksOf(before, after);
  return { version, type: "texts", before: shownBefore, after, hunks, damage, is_editable: text !== undefined };
}

/** What the miss view needs for one failure of one attempt. */
export function missOf(step: Step, attemptIndex: number, failureIndex: number): Result<MissDetail> {
  const attempts = step.type === "run" ? step.run.state.attempts : [];
  const attempt = attempts[attemptIndex];
  const failure = attempt?.failures[failureIndex];
  if (!attempt || !failure || failure.path === null) return noSuch("failure");
  const path = pathOf({ path: failure.path });
  const entry = snapshotAt(attempt.snapshots, path)?.entry;
  return succeed({
    path,
    file_text: entry?.type === "text" ? entry.text : null,
    actions: attempt.actions ?? [],
    failure,
    shown: linesShown(attempts.slice(0, attemptIndex + 1), path),
  });
}
