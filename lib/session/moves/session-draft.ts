// A session's draft is the preview of its latest run that has one, until that is applied or the user discards it. A run
// that is superseded, or whose check fails, keeps its preview, so the draft needs no store of its own.

import { basename, join } from "node:path";
import { type Change, finalPathOf, movedTargets, newTextOf, pathsOfChange, targetsOfChange } from "../../engine/change";
import type { Snapshots, Target } from "../../engine/snapshot";
import { sha256 } from "../../protocol/sha256";
import { failedCheckRemark } from "../../run/context/check-output";
import { retypedFiles } from "../../run/doubts";
import { draftFiles, restatedChanges, throughDraft } from "../../run/draft";
import { type RebasedDraft, rebaseDraft } from "../../run/rebase-draft";
import { holdsMoreThanReply } from "../../run/recovery-policy";
import { currentReview, withoutDamage } from "../../run/review";
import { lastAttempt, outcomeOf, type Proposal, type RunInput, type RunState } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { filesInput, readTargets } from "../../runner/read-targets";
import { writeAtomically } from "../../system/write-atomically";
import { sessionsFolder } from "../../traces/disk-use";
import { meantPath } from "../../workspace/read/meant-path";
import { readSnapshots } from "../../workspace/read/read-snapshots";
import type { Workspace } from "../../workspace/workspace";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session";

/** `chosen` are the files in which the user has unticked or typed something. */
type OpenDraft = RebasedDraft & { chosen: Set<string> };

/** The step that holds the session's draft, or held it last. */
export function lastPreviewed(session: Session): RunStep | undefined {
  return runStepsOf(session).findLast(({ run }) => run.state.preview !== null);
}

/** The step that holds the session's draft, if it has one. */
export function draftStepOf(session: Session): RunStep | undefined {
  const step = lastPreviewed(session);
  return step && holdsDraft(step) ? step : undefined;
}

/** For the latest step with a preview: whether that has been neither applied nor discarded. */
export function holdsDraft({ ends_draft, run }: RunStep): boolean {
  return !ends_draft && !["applied", "no_changes"].includes(outcomeOf(run.state));
}

/** A step, and those whose draft it took over, the latest first. */
export function draftHistory(session: Session, step: RunStep): RunStep[] {
  const history = [step];
  for (const earlier of runStepsOf(session).reverse()) {
    if (earlier.id === history.at(-1)?.draft_from) history.push(earlier);
  }
  return history;
}

/** The states of a step's run, and of those whose draft it took over, the latest first. */
export function draftStates(session: Session, step: RunStep | undefined): RunState[] {
  return step ? draftHistory(session, step).map(({ run }) => run.state) : [];
}

/** A file that the user has made a choice in counts under each name that it has had since. */
function chosenPaths(states: RunState[]): Set<string> {
  const chosen = new Set<string>();
  for (const { preview, inputs } of states.toReversed()) {
    for (const change of preview?.turn?.changes ?? []) if (chosen.has(change.path)) chosen.add(finalPathOf(change));
    const revisions = inputs.flatMap((input) => (input.type === "revise" ? input.revisions : []));
    for (const { path } of revisions) chosen.add(path);
  }
  return chosen;
}

/** What the model is told of the check that the draft has failed, until a reply has changed that draft. */
export function draftFailure(session: Session): string | undefined {
  const last = draftStates(session, draftStepOf(session)).find(({ check, reply }) => check ?? reply);
  return last && failedCheckRemark(last);
}

/** The draft that a step's next reply adds to, on the files as they are now. */
export function draftBefore({ workspace }: Host, session: Session, step: RunStep): OpenDraft | null {
  const states = draftStates(session, step);
  // A run that has had a preview is repairing it. Where that was its reply alone, the reply is repaired as a whole.
  const isOwn = holdsMoreThanReply(step.run.state);
  const source = states[isOwn ? 0 : 1];
  if (!source?.preview) return null;
  const { snapshots } = source.preview;
  const chosen = chosenPaths(states);
  // Asked again with whole files, the model must see the file on disk, not its own retyping of a part of it.
  const drafted = withoutDamage(source, source.preview.changes);
  const redone = !isOwn && step.whole_files ? retypedFiles({ changes: drafted, snapshots }, states) : null;
  const changes = drafted.filter((change) => !redone?.has(change) || chosen.has(finalPathOf(change)));
  return { ...rebaseDraft({ changes, snapshots }, readSnapshots(workspace, changes.flatMap(targetsOfChange))), chosen };
}

/** A step as it stands while its run is driven. */
export function stepAt(step: RunStep, state: RunState): RunStep {
  return { ...step, run: { ...step.run, state } };
}

/** A host whose files are the draft's. */
export function withDraft(host: Host, draft: Proposal | null): Host {
  return draft ? { ...host, draft: draftFiles(draft) } : host;
}

/** The files that a session's run waits for, as its model knows them, with the draft that its reply adds to. */
export function readDraftTargets(host: Host, session: Session, step: RunStep, targets: Target[]): RunInput {
  const { workspace } = host;
  const { state } = step.run;
  if (state.start.opening === "draft" && !state.preview) {
    // It is previewed as the user last saw it. If a file has changed since, Apply finds that.
    const [, source] = draftStates(session, step);
    return { type: "files", snapshots: {}, draft: source && currentReview(source)?.proposal };
  }
  const before = draftBefore(host, session, step);
  if (!before) return readTargets(workspace, state, targets);

  const { chosen, lost } = before;
  const restated = restatedChanges(before, lastAttempt(state).actions ?? [], chosen);
  const draft = { changes: before.changes.filter((change) => !restated.includes(change)), snapshots: before.snapshots };
  const { disk, seen } = readThroughDraft(workspace, draft, targets);
  // Their listings say what is deleted, so no plainer look at the same path may take their place.
  const deleted = new Set(draft.changes.flatMap(({ op, path }) => (op === "delete_folder" ? path : [])));
  const listings = Object.entries(draft.snapshots).filter(([path]) => deleted.has(path));
  return {
    ...filesInput(state, seen, (written) => meantPath(workspace, written)),
    draft: {
      changes: draft.changes,
      snapshots: { ...draft.snapshots, ...disk, ...Object.fromEntries(listings) },
      restated,
      lost: lost.changes.map(({ path }) => path),
    },
    warnings: lost.changes
      .filter((change) => pathsOfChange(change).some((path) => chosen.has(path)))
      .flatMap((change) => keepLostWork(workspace, session, change)),
  };
}

/** The model redoes a file that has left the draft, and may lose the user's work in it. Says where that is kept. */
function keepLostWork(workspace: Workspace, session: Session, change: Change): string[] {
  const text = newTextOf(change);
  if (text === undefined) return [];
  const folder = join(sessionsFolder(workspace), session.id, "kept", sha256(text).slice(0, 12));
  const file = join(folder, basename(finalPathOf(change)));
  writeAtomically(file, text, { mode: 0o600, sync: true });
  return [`Your edits of ${change.path} overlap a change on disk. The file as you had it is kept in ${file}`];
}

function readThroughDraft(
  workspace: Workspace,
  draft: Proposal,
  targets: Target[],
): Record<"disk" | "seen", Snapshots> {
  const files = draftFiles(draft);
  // Only its listing tells whether the draft has emptied a folder.
  const holdsDrafted = (folder: string): boolean => [...files.keys()].some((path) => path.startsWith(`${folder}/`));
  const listed = targets.map((target) => ({ ...target, list_folder: target.list_folder || holdsDrafted(target.path) }));
  const named = readSnapshots(workspace, listed);
  // A folder that moves takes along the files that only the draft has.
  const inFolders = Object.values(throughDraft(named, files, targets)).flatMap(({ real_path, entry }) =>
    entry.type === "folder" && entry.moves_to ? movedTargets(real_path, entry.items, entry.moves_to) : [],
  );
  const unread = inFolders.filter(({ path }) => !Object.hasOwn(named, path));
  const disk = { ...named, ...readSnapshots(workspace, unread) };
  return { disk, seen: throughDraft(disk, files, targets) };
}

/** After a write that found files changed: the draft with those changes merged in, if no model is needed for that. */
export function mergedDraft(state: RunState, now: Snapshots): Change[] | undefined {
  if (!state.preview || !holdsMoreThanReply(state)) return undefined;
  const drafted = { ...state.preview, changes: withoutDamage(state, state.preview.changes) };
  const { changes, lost } = rebaseDraft(drafted, now);
  return lost.changes.length === 0 ? changes : undefined;
}
