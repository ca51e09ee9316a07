import { diffBlocks } from "../text/diff-blocks";
import { findAll, findInWindows } from "../text/find-all";
import { lineAt, type Span } from "../text/lines";
import type { Scene } from "./budget";
import { fold } from "./forgiving/fold";
import { type Forgiveness, forgive, type Role } from "./forgiving/forgive";
import { findNearestPassage, type Nearest } from "./nearest-passage";
import { type Diagnosis, listLines, nameLines, placeOf } from "./place";

/** A diagnosis with no fix yet, and the forgiving matches, if there are any, from which one can be made. */
interface Explanation {
  diagnosis: Diagnosis;
  forgiven?: Forgiveness & { isInWindow: boolean };
}

const SUBJECTS: Record<Role, string> = { before: "`before`", anchor: "The anchor", hunk: "The hunk's old text" };
const LONE_CR: Diagnosis = {
  cause: "whitespace",
  message:
    "The file ends its lines with CR alone, where the text that was sent has LF; convert its endings, or send an edit with `\\r`.",
};

/** Ten characters that aren't white space: a shorter text may be in a file by chance. */
export function isDistinctive(text: string): boolean {
  return /^(?:\s*\S){10}/u.test(text);
}

/** Why `before` is not in its windows: the first cause that fits, from `whitespace` down to `absent`. */
export function explainText(scene: Scene, before: string, after: string, windows: Span[], role: Role): Explanation {
  const { view } = scene;
  const near = forgive(scene, before, after, windows, role);
  if (near) return { diagnosis: describeForgiven(view, role, before, near), forgiven: { ...near, isInWindow: true } };

  const [applied] = isDistinctive(after) ? findInWindows(view, after, windows) : [];
  if (applied !== undefined) {
    const place = placeOf(view, { start: applied, end: applied + after.length });
    const message = `${SUBJECTS[role]} is not there, but the new text is, on ${nameLines(place.lines)}; the change seems to be made already.`;
    return { diagnosis: { cause: "already_applied", message, ...place } };
  }

  const isAll = windows[0]?.start === 0 && windows[0].end === view.length;
  const far = isAll ? null : forgive(scene, before, after, [{ start: 0, end: view.length }], role);
  if (far) {
    const where = role === "hunk" ? ", above the previous hunk" : ", outside the anchor's window";
    return { diagnosis: describeForgiven(view, role, before, far, where), forgiven: { ...far, isInWindow: false } };
  }

  const nearest = findNearestPassage(scene, before, windows);
  if (nearest) return { diagnosis: describeNearest(view, role, before, nearest) };
  return {
    diagnosis: { cause: "absent", message: `${SUBJECTS[role]} is like nothing in the file; read the file again.` },
  };
}

export function describeForgiven(view: string, role: Role, sent: string, found: Forgiveness, where = ""): Diagnosis {
  const { cause, difference, first, matches } = found;
  const place = placeOf(view, first);
  const lines =
    matches.length === 1
      ? nameLines(place.lines)
      : `several places (${listLines(matches.map(({ start }) => lineAt(view, start)))})`;
  const message = `${SUBJECTS[role]} ${difference}, and otherwise matches ${lines}${where}.`;
  return { cause, message, ...place, nearest: { sent, real: view.slice(first.start, first.end) } };
}

function describeNearest(view: string, role: Role, sent: string, nearest: Nearest): Diagnosis {
  const place = placeOf(view, nearest);
  const real = view.slice(nearest.start, nearest.end);
  const [sentLines = [], realLines = []] = [sent, real].map((text) => fold(text).text.trim().split("\n"));
  const [difference] = diffBlocks(sentLines, realLines);
  const line = Math.min(place.lines.end, place.lines.start + (difference?.newStart ?? 0));
  const percent = Math.min(99, Math.floor(100 * nearest.score));
  const detail = !difference
    ? "its lines are indented unevenly, or begin or end elsewhere"
    : sentLines.length > 1
      ? `it first differs on line ${line}`
      : "not the same";
  const message = `${SUBJECTS[role]} is ${percent}% like ${nameLines(place.lines)}, but ${detail}; copy the real text.`;
  return { cause: "differs", message, ...place, nearest: { sent, real } };
}

/** The diagnosis of a text that stands in the file but for its line breaks, which are lone CRs there; else null. */
export function explainEndings(view: string, text: string): Diagnosis | null {
  if (!text.includes("\n") || !view.includes("\r")) return null;
  const real = text.replaceAll("\n", "\r");
  const [start] = findAll(view, real, 1);
  if (start === undefined) return view.includes("\n") ? null : LONE_CR;
  return { ...LONE_CR, ...placeOf(view, { start, end: start + real.length }), nearest: { sent: text, real } };
}
