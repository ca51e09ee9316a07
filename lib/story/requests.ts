import { shorten } from "../protocol/unicode";
import { tokenize } from "../query/tokenize";
import type { Trace } from "../traces/trace-format";

/** Words that only tell an agent to carry on, or answer its question. */
const FILLER = new Set(
  `yes yeah yep yup y no nope n ok okay k sure please pls thanks thank you go ahead on continue proceed resume keep going
  carry do it that this so lets let s try again retry next done good great fine perfect right correct sounds looks lgtm
  approve approved confirm confirmed agreed all both now and then the with for from where left off a b c d
  да нет ок ага хорошо давай дальше продолжай продолжи продолжить спасибо пожалуйста
  si sí sim ja oui vale continúa continua continuar continuez weiter sigue pokračuj pokračujme okey okkey`.split(/\s+/),
);
/** The same, in scripts that put no spaces between words. */
const UNSPACED_FILLER =
  /はい|いいえ|続けて|続き|進めて|ください|お願いします|继续|繼續|好的?|是的?|可以|请|吧|계속|네/g;
/** An agent's commands that only tend the conversation. Any other, such as `/review`, asks for work. */
const HOUSEKEEPING =
  /^\/(clear|compact|exit|quit|new|reset|resume|model|login|logout|status|cost|context|help|add|drop|undo|mcp|config|usage)(\s[^\n]{0,40})?$/;
/** What an agent or its hook says in the user's place, to keep the model going. */
const PRODDING = /^(System: Please continue\.$|Implement the plan\.$|Stop hook feedback:|papayu: .* left broken\. )/;
const MAX_FILLER_CHARS = 80;

/** False for "continue", "yes please" or "2", which say nothing of what is wanted. */
export function isRealRequest(text: string): boolean {
  const said = text.trim();
  if (HOUSEKEEPING.test(said) || PRODDING.test(said)) return false;
  if (said.length > MAX_FILLER_CHARS) return true;
  return tokenize(text.replace(UNSPACED_FILLER, " ")).some((word) => !FILLER.has(word) && !/^\d+$/.test(word));
}

/** Whether a trace's goal is something that a person asked for. An edit that came with none is titled `Edit PATH`. */
export function hasRequest({ goal }: Trace, paths: string[]): boolean {
  return isRealRequest(goal) && !["a file", ...paths].some((path) => goal === `Edit ${path}`);
}

/** A request in one line, without the marks of Markdown's headings, fences and bold. */
export function headlineOf(text: string, limit: number): string {
  const plain = text.replace(/^(#+ |```.*)/gm, "").replace(/\*\*(?=\w)([^*\n]+)(?<! )\*\*/g, "$1");
  return shorten(plain.replace(/\s+/g, " ").trim(), limit);
}
