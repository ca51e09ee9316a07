import type { Edit } from "../../protocol/reply";
import { type Location, locateEdit } from "../edit/locate-edit";
import type { Replacement } from "../edit/under-indented";
import type { Failure } from "../failure";
import { counted, lineAt, type Span } from "../text/lines";
import { blockUnder, contains } from "./anchor-block";
import { pinEdit } from "./pin-edit";
import { type Diagnosis, listLines, placeOf } from "./place";
import type { Scene } from "./scene";

const MAX_CANDIDATES = 20;

/** `before` has several candidates, or `occurrence` is past the last anchor or candidate. */
export function explainRepeats(scene: Scene, edit: Edit, location: Location): Diagnosis {
  const { view } = scene;
  const { anchors } = location;
  const isPastAnchors = anchors.length > 1 && (edit.occurrence ?? 0) > anchors.length;
  const starts = (isPastAnchors ? locateEdit(view, { ...edit, occurrence: undefined }, anchors) : location).candidates;
  const anchor = anchorSpanOf(edit, location);
  const replacements = blockFirst(view, starts, edit.before.length, anchor).map(
    (start): Replacement => ({ start, end: start + edit.before.length, text: edit.after }),
  );
  const candidates = listCandidates(scene, edit, replacements);
  const lines = listLines(
    candidates.map(({ line }) => line),
    starts.length,
  );

  let message = `\`before\` matches ${starts.length} times (${lines}); lengthen it until it is unique.`;
  if (isPastAnchors) {
    message = `\`occurrence\` is ${edit.occurrence}, but the anchor is in the file only ${anchors.length} times; lower it.`;
  } else if (anchors.length <= 1 && edit.occurrence !== undefined) {
    message = `\`occurrence\` is ${edit.occurrence}, but \`before\` matches only ${counted(starts.length, "time")} (${lines}); lower it.`;
  }
  const fix = candidates.find((candidate) => candidate.edit)?.edit;
  const shown = replacements[0] ?? { start: anchors[0] ?? 0, end: (anchors[0] ?? 0) + edit.anchor.length };
  return {
    cause: "repeated",
    message,
    ...placeOf(view, shown),
    candidates,
    ...(fix && { fix: { safe: false, edit: fix } }),
  };
}

/** Each place with its line, and an edit that picks it. */
export function listCandidates(
  scene: Scene,
  edit: Edit,
  replacements: Replacement[],
): NonNullable<Failure["candidates"]> {
  return replacements.map((replacement) => ({
    line: lineAt(scene.view, replacement.start),
    edit: pinEdit(scene, edit, replacement, true),
  }));
}

/** The one anchor that an edit means, if it is unique or `occurrence` picks it. */
export function anchorSpanOf({ anchor, occurrence }: Edit, { anchors }: Location): Span | null {
  const start = anchors[anchors.length === 1 ? 0 : (occurrence ?? 0) - 1];
  return start === undefined ? null : { start, end: start + anchor.length };
}

/** The first few matches, beginning with those in the anchor's block. */
function blockFirst(view: string, starts: number[], length: number, anchor: Span | null): number[] {
  if (!anchor) return starts.slice(0, MAX_CANDIDATES);
  const block = blockUnder(view, anchor);
  const inBlock = starts.filter((start) => contains(block, { start, end: start + length })).slice(0, MAX_CANDIDATES);
  return [...new Set([...inBlock, ...starts.slice(0, MAX_CANDIDATES)])].slice(0, MAX_CANDIDATES);
}
