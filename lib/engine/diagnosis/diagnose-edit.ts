import type { Edit } from "../../protocol/reply";
import type { Location } from "../edit/locate-edit";
import { candidateBelowAnchor, type FailedTrial, replacementAt, tryEdit } from "../edit/try-edit";
import type { Failure } from "../failure";
import { findAll } from "../text/find-all";
import { lineAt } from "../text/lines";
import type { Budget, Scene } from "./budget";
import { asFix, diagnoseBefore, explainRepeats, explainUnderIndented, fixAt } from "./diagnose-before";
import { describeForgiven, explainEndings } from "./explain-text";
import { type Forgiveness, forgive } from "./forgiving/forgive";
import { pinEdit } from "./pin-edit";
import { type Diagnosis, failureOfDiagnosis, failureOfSuspicion, listLines, placeOf, UNKNOWN } from "./place";

/** Why an edit missed or is suspicious, with the lines concerned and, where there is one, a fix. */
export function diagnoseEdit(view: string, trial: FailedTrial, budget: Budget): Failure {
  const diagnosis = budget.within(view, (scene) => diagnoseWhole(scene, trial));
  if (trial.outcome === "suspicious") return { ...failureOfSuspicion(view, trial.suspicion), ...diagnosis };
  return failureOfDiagnosis(trial.outcome === "miss" ? trial.code : "ERR_EDIT_BEFORE_NOT_FOUND", diagnosis ?? UNKNOWN);
}

function diagnoseWhole(scene: Scene, trial: FailedTrial): Diagnosis {
  if (scene.view === "" && trial.outcome === "miss") {
    return { cause: "absent", message: "The file is empty; to fill it, leave `before` empty." };
  }
  if (!trial.edit.replace_all) return diagnoseEndings(scene, trial) ?? diagnoseTrial(scene, trial);
  // A fix is made for one place, so it would not do what an edit of every match asks for.
  const { replace_all, ...single } = trial.edit;
  const { fix, candidates, ...diagnosis } = diagnoseWhole(scene, { ...trial, edit: { ...single, anchor: "" } });
  return diagnosis;
}

/** If the edit applies once its line breaks are CRs, that is its safe fix. */
function diagnoseEndings({ view }: Scene, trial: FailedTrial): Diagnosis | null {
  if (trial.outcome !== "miss" || trial.code === "ERR_EDIT_AMBIGUOUS") return null;
  const { edit } = trial;
  const diagnosis = explainEndings(view, trial.code === "ERR_EDIT_ANCHOR_NOT_FOUND" ? edit.anchor : edit.before);
  if (!diagnosis) return null;
  const withCr = (text: string): string => text.replaceAll("\n", "\r");
  const fixed = { ...edit, anchor: withCr(edit.anchor), before: withCr(edit.before), after: withCr(edit.after) };
  return tryEdit(view, fixed).outcome === "match" ? { ...diagnosis, fix: { safe: true, edit: fixed } } : diagnosis;
}

function diagnoseTrial(scene: Scene, trial: FailedTrial): Diagnosis {
  const { edit, location } = trial;
  if (trial.outcome === "under_indented") return explainUnderIndented(scene, edit, location, trial.replacement);
  if (trial.outcome === "miss") {
    if (trial.code !== "ERR_EDIT_ANCHOR_NOT_FOUND") return diagnoseBefore(scene, edit, location);
    return location.anchors.length > 0 ? explainRepeats(scene, edit, location) : diagnoseAnchor(scene, edit, location);
  }
  const { cause, message, end } = trial.suspicion;
  const start = cause === "above_anchor" ? candidateBelowAnchor(edit, location, end) : undefined;
  if (start === undefined) return { cause, message };
  const below = pinEdit(scene, edit, replacementAt(scene.view, edit, start), true);
  return { cause, message, ...asFix(below, false) };
}

/** The anchor's one forgiving match gives the cause. With the anchor put there, the edit may apply, or miss again. */
function diagnoseWithRealAnchor(scene: Scene, edit: Edit, forgiven: Forgiveness): Diagnosis {
  const { start, end } = forgiven.first;
  const own = describeForgiven(scene.view, "anchor", edit.anchor, forgiven);
  const trial = tryEdit(scene.view, { ...edit, anchor: scene.view.slice(start, end) }, { anchors: [start] });
  if (trial.outcome === "match") return { ...own, ...fixAt(scene, trial.edit, trial.replacement, true) };
  const rest = diagnoseTrial(scene, trial);
  const message = rest.fix?.safe ? own.message : `${own.message} ${rest.message}`;
  return { ...own, ...rest, cause: own.cause, message };
}

function diagnoseAnchor(scene: Scene, edit: Edit, location: Location): Diagnosis {
  const { view } = scene;
  const forgiven = forgiveAnchor(scene, edit, location);
  if (forgiven?.matches.length === 1) return diagnoseWithRealAnchor(scene, edit, forgiven);

  const opening = forgiven
    ? `The anchor ${forgiven.difference}, and otherwise matches several places`
    : "The anchor is not in the file";
  const exact = findAll(view, edit.before, 20);
  const [start] = exact;
  if (start === undefined) {
    const { message, fix, ...evidence } = diagnoseBefore(scene, edit, location);
    return { ...evidence, message: `${opening}, and ${message}`, ...asFix(fix?.edit, false) };
  }
  const replacement = replacementAt(view, edit, start);
  const lines = listLines(exact.map((at) => lineAt(view, at)));
  return {
    cause: "absent",
    message: `${opening}, though \`before\` is on ${lines}; copy a unique line next to the change as the anchor.`,
    ...placeOf(view, replacement),
    ...(exact.length === 1 && fixAt(scene, edit, replacement, false)),
  };
}

/**
 * An anchor that is a whole line may also be the start or the end of others. Those don't count against it, as long
 * as `before` could only be in one place anyway.
 */
function forgiveAnchor(scene: Scene, { anchor, before, after }: Edit, { windows }: Location): Forgiveness | null {
  const forgiven = forgive(scene, anchor, anchor, windows, "anchor");
  const [first, second] = forgiven?.matches.filter((match) => match.isWholeLines) ?? [];
  if (!forgiven || !first || second || forgiven.matches.length === 1) return forgiven;
  const isUnique = forgive(scene, before, after, windows, "before")?.matches.length === 1;
  return isUnique ? { ...forgiven, first, matches: [first] } : forgiven;
}
