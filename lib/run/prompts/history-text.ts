import { firstThatFit } from "../context/context";
import type { Turn } from "../run-state";

const MAX_HISTORY_CHARS = 24_000;
const MAX_TEXT_CHARS = 4000;
/** APPLY knows its plan only from here. */
const MAX_PLAN_CHARS = 16_000;
const MAX_DIFF_CHARS = 8000;

const RESULTS: Record<Turn["result"], string> = {
  planned: "",
  drafted: "This went into the draft:",
  applied: "This change was applied:",
  undone: "This change was applied, and then undone:",
  not_applied: "This was not applied. If a later request builds on it, that reply must make the whole change.",
  no_changes: "No file was changed.",
};

/** Cuts a text that is too long for a prompt, and says so. */
export function clip(text: string, most: number): string {
  return text.length <= most
    ? text
    : `${text.slice(0, most).toWellFormed()}\n[… ${text.length - most} more characters …]`;
}

/** The latest turns that fit, oldest first. `said` is what a chat already holds; `happened` is news to it. */
export function recallTurns(turns: Turn[]): { said: string; happened: string }[] {
  const latest = turns.toReversed().map(({ request, summary, result, diff }) => ({
    said: `EARLIER REQUEST:\n${clip(request, MAX_TEXT_CHARS)}\nYOUR ${result === "planned" ? "PLAN" : "SUMMARY"}:\n${clip(summary, result === "planned" ? MAX_PLAN_CHARS : MAX_TEXT_CHARS)}`,
    happened: [RESULTS[result], clip(diff, MAX_DIFF_CHARS)].filter(Boolean).join("\n"),
  }));
  return firstThatFit(latest, MAX_HISTORY_CHARS, ({ said, happened }) => said.length + happened.length).reverse();
}

/** The turns that a prompt recalls, with no more of their texts than it has room for. */
export function recalledTurns(turns: Turn[]): Turn[] {
  return turns.slice(turns.length - recallTurns(turns).length).map((turn) => ({
    ...turn,
    request: clip(turn.request, MAX_TEXT_CHARS),
    summary: clip(turn.summary, MAX_PLAN_CHARS),
    diff: clip(turn.diff, MAX_DIFF_CHARS),
  }));
}
