// What the user made of a proposal. Revisions always start from the proposal, so that each can be taken back.
import type { FileChange } from "../engine/change";
import { carryRevisions, type Proposal } from "../engine/plan/carry-revisions";
import { describeChanges } from "../engine/plan/describe-changes";
import { type Revision, reviseActions } from "../engine/plan/revise";
import { counted } from "../engine/text/lines";
import { shorten } from "../protocol/unicode";
import { finalFiles } from "./preview";
import { type Attempt, lastAttempt, type RunInput, type RunState } from "./run-state";

const MAX_QUOTED_CHARS = 4000;

export interface Review {
  proposal: Proposal;
  revisions: Revision[];
}

/** The proposal behind the latest preview, and the revisions that made the preview of it. */
export function currentReview(run: RunState): Review | null {
  const unrevised = run.preview && { proposal: run.preview, revisions: [] };
  return reviewIn(run.attempts.findLast(({ kind }) => kind !== "write")) ?? unrevised;
}

/** The user's last review in this run, even if another proposal has come since. */
export function lastReview(run: RunState): Review | null {
  return reviewIn(run.attempts.findLast(({ review }) => review));
}

/** Every file of the proposal, in its order: as it would be written, or as it was proposed if it is left out. */
export function reviewedFiles(run: RunState): FileChange[] {
  const written = finalFiles(run);
  const proposal = run.waiting.for === "decision" && currentReview(run)?.proposal;
  if (!proposal) return written;
  return proposal.changes.flatMap(
    (change) => written.find(({ path }) => path === change.path) ?? describeChanges([change], proposal.snapshots),
  );
}

function reviewIn(attempt: Attempt | undefined): Review | null {
  if (!attempt?.review) return null;
  const { proposed: changes, revisions } = attempt.review;
  return { proposal: { changes, snapshots: attempt.snapshots }, revisions };
}

/** The input that repeats an earlier review on a proposal that has just been made; null if there is nothing to repeat. */
export function repeatReview(run: RunState, earlier: Review): RunInput | null {
  const { preview } = run;
  if (!preview || run.inputs.at(-1)?.type === "revise" || lastAttempt(run).kind === "write") return null;
  const { revisions, misfits } = carryRevisions(earlier.revisions, earlier.proposal, preview);
  const warnings = misfits.map(
    ({ path, lines }) =>
      `Your hand edit of \`${path}\` does not fit the new proposal, so this part of it is left out:\n${shorten(lines.join("\n"), MAX_QUOTED_CHARS)}`,
  );
  // A proposal of nothing but what was left out is most likely one that the user has asked for since.
  const left = reviseActions(preview.changes, preview.snapshots, revisions);
  const repeated = left.ok && left.value.length > 0 ? revisions : [];
  return repeated.length + warnings.length > 0 ? { type: "revise", revisions: repeated, warnings } : null;
}

/** What the user changed of the proposal, in a sentence; null if nothing. */
export function describeReview(run: RunState): string | null {
  const attempt = run.attempts.findLast(({ kind }) => kind !== "write");
  if (!attempt?.review) return null;
  const parts = attempt.review.revisions.map(({ path, drop, dropped_hunks = [], text }) => {
    if (drop) return `\`${path}\` left out`;
    if (text !== undefined) return `\`${path}\` edited by hand`;
    return `${counted(dropped_hunks.length, "hunk")} of \`${path}\` left out`;
  });
  return parts.length > 0 ? `Changed in review: ${parts.join("; ")}.` : null;
}

/** The reply's summary describes the whole proposal, so it gives way once the user has changed that. */
export function summaryOf(run: RunState): string {
  return describeReview(run) ?? run.reply?.summary ?? "";
}
