// What the user made of a proposal. Revisions always start from the proposal, so that each can be taken back.
import type { Change } from "../engine/change";
import type { Revision } from "../engine/plan/revise";
import { counted } from "../engine/text/lines";
import type { Proposal, RunState } from "./run-state";

/** The proposal behind the latest preview, and the revisions that made the preview of it. */
export function currentReview(run: RunState): { proposal: Proposal; revisions: Revision[] } | null {
  const { preview } = run;
  if (!preview) return null;
  const { proposed = withoutDamage(run, preview.changes), revisions = [] } = preview.review ?? {};
  return { proposal: { changes: proposed, snapshots: preview.snapshots }, revisions };
}

/** Changes without the warnings of the damage that was last found in them, which is judged anew each time. */
export function withoutDamage({ damage = [] }: RunState, changes: Change[]): Change[] {
  if (damage.length === 0) return changes;
  const messages = new Set(damage.map(({ message }) => message));
  return changes.map((change) => ({ ...change, warnings: change.warnings.filter((text) => !messages.has(text)) }));
}

/** What some revisions do to one file, as a text that can be compared. */
export function choiceIn(revisions: Revision[], path: string): string {
  const { drop = false, dropped_hunks = [], text = null } = revisions.find((each) => each.path === path) ?? {};
  return JSON.stringify([drop, dropped_hunks, text]);
}

/** What the user changed of the proposal, in a sentence; null if nothing. */
export function describeReview({ preview }: RunState): string | null {
  const parts = (preview?.review?.revisions ?? []).map(({ path, drop, dropped_hunks = [], text }) => {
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
