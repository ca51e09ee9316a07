import type { FileChange } from "../../engine/change";
import type { Damage } from "../../engine/damage";
import { doubtTest, retypedFiles } from "../../run/doubts";
import { previewedFiles } from "../../run/preview";
import { outcomeOf, type RunState } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { changesToCheck } from "../moves/check-definition";
import { type PreviewTicket, ticketOf } from "../moves/decide";
import { draftHistory, draftStepOf } from "../moves/session-draft";
import type { Session } from "../store/session";

export interface DraftView {
  /** The run that holds it. */
  run_id: string;
  ticket: PreviewTicket;
  /** The disk against the draft. */
  files: FileChange[];
  damage: Damage[];
  /** Besides its damage, the reasons why somebody should read it before it is written. */
  doubts: string[];
  /** This very change has failed the check. */
  has_failed: boolean;
}

export function viewDraft(host: Host, session: Session): DraftView | null {
  const step = draftStepOf(session);
  const { state } = step?.run ?? {};
  if (!step || !state?.preview) return null;
  const ticket = ticketOf(host, session, step);
  const states = draftHistory(session, step).map(({ run }) => run.state);
  const lastTurn = states.find(({ attempts }) => attempts.some(({ reply }) => reply !== null));
  const doubts = [
    ...retypedFiles(state.preview, states).values(),
    ...states
      .flatMap(({ warnings }) => warnings)
      .filter(doubtTest(states, "cut_prompt"))
      .slice(0, 1),
    ...(lastTurn?.warnings.filter(doubtTest(states, "left_out")) ?? []),
    ...(ticket.check ? changesToCheck(host.workspace, ticket.check, state.preview) : []).map(
      (path) => `This change alters what the check runs, in \`${path}\`, so a pass may mean nothing.`,
    ),
  ];
  const failed = states.find((each) => outcomeOf(each) === "rolled_back" && !each.check?.cancelled);
  return {
    run_id: step.id,
    ticket,
    files: previewedFiles(state),
    damage: state.damage ?? [],
    doubts,
    has_failed: failed !== undefined && resultOf(failed) === resultOf(state),
  };
}

function resultOf(state: RunState): string {
  return JSON.stringify(
    previewedFiles(state)
      .map(({ path, to, sha256_after }) => [path, to, sha256_after])
      .sort(),
  );
}
