// Runs of format 1 named the rules that they followed, in flags. Their inputs are rewritten here, so that today's rules
// take them along the same course. A log and the run in a stored session are upgraded alike.

import { type Change, newTextOf } from "../engine/change";
import { isDamageFailure } from "../engine/damage";
import { type Revision, reviseChanges } from "../engine/plan/revise";
import { parseReply } from "../protocol/parse-reply";
import type { Action } from "../protocol/reply";
import { accepts, advance, startRun } from "../run/advance";
import { inputDigest, inputOf } from "../run/input-log";
import { INPUT_LOG_FORMAT, inputLogSchema } from "../run/input-log-schema";
import { currentReview } from "../run/review";
import type { Attempt, Preview, RunInput, RunStart, RunState } from "../run/run-state";
import type { Upgrade } from "../system/upgrades";

type OldStart = RunStart & { revises_proposal?: unknown; distrusts_positions?: unknown };
type OldState = Omit<RunState, "start" | "attempts"> & {
  start: OldStart;
  attempts: (Attempt & Pick<Preview, "review">)[];
  unmended?: { changes?: Change[] };
};
/** The kinds of input that are rewritten. They are the same in a log and in a run. */
type Rewritten = { type: "reply"; text: string } | { type: "revise"; revisions: Revision[] };

const FIRST_RELEASE_ROUNDS = 2;

export const INPUT_LOG_UPGRADES: Upgrade[] = [
  (stored) => {
    const parsed = inputLogSchema.safeParse({ ...stored, format: INPUT_LOG_FORMAT });
    // The reader then says which field is wrong.
    if (!parsed.success) return stored;
    const { start, inputs } = parsed.data;
    const { rewritten, run, taken } = rewriteInputs(stored.start as OldStart, inputs.map(inputOf));
    // A run that takes all of its inputs unjudged asked for no mend, whatever damage later parsers find in it.
    if (start.on_damage === "mend" && taken === inputs.length) delete start.on_damage;
    // Nor was one refused that was accepted, though `--strict` now knows more kinds of damage.
    if (start.on_damage === "refuse" && inputs.some(({ type }) => type === "accept")) delete start.on_damage;
    return {
      digest: inputDigest({ start: stored.start, inputs: stored.inputs }),
      ...(start.on_damage && { unjudged: ["undefined"] }),
      start: upgradeStart(start),
      inputs: [
        ...inputs.map((input, index) => ({ ...input, ...rewritten.get(index) })),
        // A revision that left nothing ended the run.
        ...(run.waiting.for === "decision" && run.waiting.changes.length === 0 ? [{ type: "accept" }] : []),
      ],
    };
  },
];

/** A run that a release stored, such as one that waits at its preview. */
export function upgradeRunState(state: OldState): RunState {
  const { start, preview, unmended } = state;
  const { rewritten, run } = rewriteInputs(start, start.revises_proposal ? [] : state.inputs);
  // The review stood on its attempt, and the first release kept none.
  const review =
    state.attempts.findLast(({ kind, failures, actions }) => actions && kind !== "write" && failures.length === 0)
      ?.review ?? run.preview?.review;
  const snapshots = state.attempts.findLast(({ failures }) => failures.some(isDamageFailure))?.snapshots ?? {};
  return {
    ...state,
    start: upgradeStart(start),
    inputs: state.inputs.map((input, index): RunInput => ({ ...input, ...rewritten.get(index) })),
    preview: preview && { ...preview, review },
    unmended: unmended && { ...unmended, preview: { changes: unmended.changes ?? [], snapshots } },
  };
}

function upgradeStart({ revises_proposal: _, distrusts_positions: __, ...start }: OldStart): RunStart {
  return start.model_repair ? { max_context_rounds: FIRST_RELEASE_ROUNDS, ...start } : start;
}

/** Plays the inputs with no judging of damage, and gives by index those that must read otherwise today. */
function rewriteInputs(
  start: OldStart,
  inputs: RunInput[],
): { rewritten: Map<number, Rewritten>; run: RunState; taken: number } {
  const rewritten = new Map<number, Rewritten>();
  let taken = 0;
  let run = startRun(upgradeStart(start), 0);
  for (const [index, input] of start.model_repair ? inputs.entries() : []) {
    if (!accepts(run, input.type)) break;
    const today =
      (input.type === "revise" && !start.revises_proposal && againstProposal(run, input.revisions)) ||
      (input.type === "reply" && !start.distrusts_positions && withPositionsTrusted(run, input.text));
    if (today) rewritten.set(index, today);
    run = advance(run, { ...input, ...today }, 0);
    taken += 1;
  }
  return { rewritten, run, taken };
}

/** A revision started from the one before it. Today it starts from the proposal. */
function againstProposal(run: RunState, revisions: Revision[]): Rewritten | null {
  const review = currentReview(run);
  if (!run.preview || !review || review.revisions.length === 0) return null;
  const { changes, snapshots } = run.preview;
  const revised = reviseChanges(changes, snapshots, revisions, run.start.normalize_eol);
  if (!revised.ok) return { type: "revise", revisions: review.revisions };
  return {
    type: "revise",
    revisions: review.proposal.changes.flatMap((proposed): Revision[] => {
      const { path } = proposed;
      const left = revised.value.changes.find((change) => change.path === path);
      if (!left) return [{ path, drop: true }];
      const text = newTextOf(left);
      return text === newTextOf(proposed) ? [] : [{ path, text }];
    }),
  };
}

/** A stale patch that came back was placed by its line numbers. Today that takes a patch which differs in some way. */
function withPositionsTrusted(run: RunState, text: string): Rewritten | null {
  const reply = run.error_codes.includes("ERR_BASE_MISMATCH") ? parseReply(text, run.protocol) : null;
  if (!reply?.ok) return null;
  const blankLines = "\n".repeat(run.attempts.length);
  const actions = reply.value.actions.map(
    (action): Action => (action.kind === "PATCH_FILE" ? { ...action, patch: blankLines + action.patch } : action),
  );
  return { type: "reply", text: JSON.stringify({ ...reply.value, actions }) };
}
