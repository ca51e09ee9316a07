import { joinLines, newLinesOf, oldLinesOf, type PatchHunk } from "../patch/parse-patch";
import { findAll } from "../text/find-all";
import { lineAt } from "../text/lines";
import type { Budget } from "./budget";
import { explainText } from "./explain-text";
import { type Diagnosis, listLines, nameLines, placeOf, UNKNOWN } from "./place";
import { type Scene, sceneOf } from "./scene";

const MAX_PLACES = 20;
/** Making even the smallest diagnosis is work, and a patch may have any number of hunks. */
const STEPS_PER_HUNK = 100_000;

/** Why a hunk has no place at or below the offset `from`. `view` ends with a newline. A hunk gets no fix. */
export function diagnoseHunk(view: string, hunk: PatchHunk, from: number, budget: Budget): Diagnosis {
  const before = joinLines(oldLinesOf(hunk));
  if (before === "") return { cause: "absent", message: explainAddition(hunk) };
  const diagnosis = budget.within(() => {
    budget.spend(STEPS_PER_HUNK + 3 * view.length);
    return explainPlaces(sceneOf(view, budget), before, joinLines(newLinesOf(hunk)), from);
  });
  return diagnosis ?? UNKNOWN;
}

function explainAddition({ inserts, line }: PatchHunk): string {
  return inserts
    ? `The hunk adds lines after line ${line}, which is past the file's end or above the previous hunk; correct its header.`
    : "The hunk only adds lines, so nothing says where; give it context lines, or a header with `-N,0`.";
}

function explainPlaces(scene: Scene, before: string, after: string, from: number): Diagnosis {
  const { view } = scene;
  const placeAt = (start: number): ReturnType<typeof placeOf> => placeOf(view, { start, end: start + before.length });
  const wholeLinesIn = (text: string): number[] => findAll(`\n${text}`, `\n${before}`, MAX_PLACES);

  const below = wholeLinesIn(view.slice(from)).map((start) => from + start);
  if (below[0] !== undefined) {
    const lines = below.map((start) => lineAt(view, start));
    const message = `The hunk matches in several places (${listLines(lines)}), and its header names none of them; add context lines.`;
    return {
      cause: "repeated",
      message,
      ...placeAt(below[0]),
      candidates: lines.map((line) => ({ line, edit: null })),
    };
  }
  const [above] = wholeLinesIn(view);
  if (above !== undefined) {
    const place = placeAt(above);
    const message = `The hunk matches ${nameLines(place.lines)}, which is not below the previous hunk; put the hunks in order, with no overlap.`;
    return { cause: "outside_window", message, ...place };
  }
  return explainText(scene, { role: "hunk", before, after, windows: [{ start: from, end: view.length }] }).diagnosis;
}
