// The heavy parts of a step, which a page fetches only when they are opened.
import { type Change, finalPathOf, newTextOf } from "../../engine/change";
import type { Damage } from "../../engine/damage";
import type { Failure, LineRange } from "../../engine/failure";
import { snapshotAt } from "../../engine/snapshot";
import { type Hunk, hunksOf, terminated } from "../../engine/text/hunks";
import { normalizePath } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { type Result, refuse, succeed } from "../../protocol/result";
import { condensePrompt } from "../../research/condense";
import { finalChanges, finalDamage } from "../../run/preview";
import { promptText } from "../../run/prompts/build-prompt";
import { currentReview, reviewedFiles } from "../../run/review";
import { linesShown } from "../../traces/trace-of-run";
import type { Step } from "../store/session";
import { versionOf } from "./page-view";

/** Past this, two whole texts would stall the browser, and the unified diff says the same. */
const MAX_COMPARED_BYTES = 2 * 1024 * 1024;

/** `after` is what would be written. `proposed` is there if a review made that differ, and `hunks` are its own. */
export type FileDetail = { version: string } & (
  | {
      type: "texts";
      before: string;
      after: string;
      proposed?: string;
      hunks: Hunk[];
      damage: Damage[];
      is_editable: boolean;
    }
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

/** One file of a run's change, before and after. */
export function fileOf(step: Step, path: string): Result<FileDetail> {
  if (step.type !== "run") return noSuch("file");
  const { state } = step.run;
  const file = reviewedFiles(state).find((each) => each.path === path);
  const written = finalChanges(state).find((each) => each.path === path);
  const review = state.waiting.for === "decision" ? currentReview(state) : null;
  const change = review?.proposal.changes.find((each) => each.path === path) ?? written;
  const snapshot = state.preview && snapshotAt(state.preview.snapshots, path);
  if (!file || !change || !snapshot) return noSuch("file");

  const version = versionOf(file);
  const before = snapshot.entry.type === "text" ? snapshot.entry.text : "";
  const hasNewText = newTextOf(change) !== undefined;
  const deletesText = change.op === "delete_file" && snapshot.entry.type === "text" && !snapshot.link;
  const isSmall = Math.max(file.bytes_before ?? 0, file.bytes_after ?? 0) <= MAX_COMPARED_BYTES;
  if (!isSmall || (!hasNewText && !deletesText)) return succeed({ version, type: "diff", diff: file.diff });
  const textOf = (made: Change): string => newTextOf(made) ?? (made.op === "move" ? before : "");
  const [proposed, after] = [textOf(change), written ? textOf(written) : before];
  const hunks = hunksOf(before, proposed);
  // A final newline that only comes from normalising the endings is counted in a note, not painted.
  const shownBefore = "final_newline_added" in change && change.final_newline_added ? terminated(before) : before;
  return succeed({
    version,
    type: "texts",
    before: shownBefore,
    after,
    ...(proposed !== after && { proposed }),
    hunks,
    damage: finalDamage(state).filter((each) => each.path === finalPathOf(change)),
    is_editable: hasNewText,
  });
}

/** `fileOf`, ready to be sent. For a large file, the encoding too is work for another thread. */
export function fileJsonOf(step: Step, path: string): Result<Uint8Array<ArrayBuffer>> {
  const detail = fileOf(step, path);
  return detail.ok ? succeed(new TextEncoder().encode(JSON.stringify(detail.value))) : detail;
}

/** What the miss view needs for one failure of one attempt. */
export function missOf(step: Step, attemptIndex: number, failureIndex: number): Result<MissDetail> {
  const attempts = step.type === "run" ? step.run.state.attempts : [];
  const attempt = attempts[attemptIndex];
  const failure = attempt?.failures[failureIndex];
  if (!attempt || !failure || failure.path === null) return noSuch("failure");
  const normalised = normalizePath(failure.path);
  const path = normalised.ok ? normalised.value : failure.path;
  const entry = snapshotAt(attempt.snapshots, path)?.entry;
  return succeed({
    path,
    file_text: entry?.type === "text" ? entry.text : null,
    actions: attempt.actions ?? [],
    failure,
    shown: linesShown(attempts.slice(0, attemptIndex + 1), path),
  });
}
