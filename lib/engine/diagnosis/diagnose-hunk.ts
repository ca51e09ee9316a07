import { type PatchHunk, replacementOf } from "../patch/parse-patch";
import type { Bounds } from "../patch/place-hunks";
import { findAll } from "../text/find-all";
import { lineAt, spanOfLine } from "../text/lines";
import type { Budget, Scene } from "./budget";
import { explainEndings, explainText } from "./explain-text";
import { type Diagnosis, listLines, nameLines, placeOf, UNKNOWN } from "./place";

const MAX_PLACES = 20;
/** Making even the smallest diagnosis is work, and a patch may have any number of hunks. */
const WORK_PER_HUNK = 100_000;

/** Why a hunk has no place within its bounds. `view` ends with a newline. A hunk gets no fix. */
export function diagnoseHunk(view: string, hunk: PatchHunk, bounds: Bounds, budget: Budget): Diagnosis {
  const { before, after } = replacementOf(hunk);
  if (before === "") return { cause: "absent", message: explainAddition(hunk, bounds) };
  const diagnosis = budget.within(view, (scene) => {
    budget.spend(WORK_PER_HUNK + 3 * view.length);
    return explainPlaces(scene, before, after, bounds);
  });
  return diagnosis ?? UNKNOWN;
}

function explainAddition({ inserts, line }: PatchHunk, { scope }: Bounds): string {
  if (inserts && line !== null && scope !== null && line < scope) {
    return `The hunk adds lines after line ${line}, but its \`@@\` names line ${scope + 1}, below that; correct its header.`;
  }
  return inserts
    ? `The hunk adds lines after line ${line}, which is past the file's end or above the previous hunk; correct its header.`
    : "The hunk only adds lines, so nothing says where; give it context lines, or a header with `-N,0`.";
}

function explainPlaces(scene: Scene, before: string, after: string, { floor, scope }: Bounds): Diagnosis {
  const { view } = scene;
  const from = spanOfLine(view, floor + 1).start;
  const placeAt = (start: number): ReturnType<typeof placeOf> => placeOf(view, { start, end: start + before.length });
  const wholeLinesIn = (text: string): number[] => findAll(`\n${text}`, `\n${before}`, MAX_PLACES);

  const below = wholeLinesIn(view.slice(from)).map((start) => from + start);
  if (below[0] !== undefined) {
    const lines = below.map((start) => lineAt(view, start));
    const message = `The hunk matches in several places (${listLines(lines)}), and its header does not settle which; add context lines.`;
    const candidates = lines.map((line) => ({ line, edit: null }));
    return { cause: "repeated", message, ...placeAt(below[0]), candidates };
  }
  const [above] = wholeLinesIn(view);
  if (above !== undefined) {
    const place = placeAt(above);
    const why =
      scope !== null && place.lines.end <= scope
        ? `but its \`@@\` names line ${scope + 1}, below that; copy the lines that are meant, or correct the name`
        : "which is not below the previous hunk; put the hunks in order, and change each line once";
    const message = `The hunk matches ${nameLines(place.lines)}, ${why}.`;
    return { cause: "outside_window", message, ...place };
  }
  // To a patch, a file with only such endings is one line.
  const endings = explainEndings(view.slice(0, -1), before);
  return endings ?? explainText(scene, before, after, [{ start: from, end: view.length }], "hunk").diagnosis;
}
