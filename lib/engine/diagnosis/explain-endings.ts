import { findAll } from "../text/find-all";
import { type Diagnosis, placeOf } from "./place";

const LONE_CR: Diagnosis = {
  cause: "whitespace",
  message:
    "The file ends its lines with CR alone, where the text that was sent has LF; convert its endings, or send an edit with `\\r`.",
};

/** The diagnosis of a text that stands in the file but for its line breaks, which are lone CRs there; else null. */
export function explainEndings(view: string, text: string): Diagnosis | null {
  if (!text.includes("\n") || !view.includes("\r")) return null;
  const real = text.replaceAll("\n", "\r");
  const [start] = findAll(view, real, 1);
  if (start === undefined) return view.includes("\n") ? null : LONE_CR;
  return { ...LONE_CR, ...placeOf(view, { start, end: start + real.length }), nearest: { sent: text, real } };
}
