// What an agent makes of an edit, by its own rules. They are looser than the engine's, and never decide a write of ours.
import { joinLines, newLinesOf, oldLinesOf, parsePatch } from "../../engine/patch/parse-patch";
import { fileTextOf, replaceWholeText, viewOf } from "../../engine/text/file-text";
import { findAll } from "../../engine/text/find-all";
import { countNewlines, indentOf, linesOf } from "../../engine/text/lines";
import { editsOf } from "../../protocol/action-kinds";
import type { Action, Edit } from "../../protocol/reply";
import type { AgentRules, Edited } from "./agent-rules";

/** Its text is null where the file is deleted. */
type Replay = Edited | { text: null; guesses: Edited["guesses"] };

const asSent = (line: string): string => line;
const trimmed = (line: string): string => line.trim();
const withPlainPunctuation = (line: string): string =>
  line
    .trim()
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/\s/g, (space) => (space === "\t" ? space : " "));

/** The first of these under which a hunk matches anywhere decides. */
const PATCH_FOLDS = [asSent, (line: string): string => line.trimEnd(), trimmed, withPlainPunctuation];

/** Runs the actions of one path on its text, which is null where there is no file. Gives null if the agent would miss. */
export function replayActions(agent: AgentRules, actions: Action[], before: string | null): Replay | null {
  return inTurn<Action, Replay>(actions, { text: before, guesses: [] }, (text, action) =>
    replayAction(agent, action, text),
  );
}

/** Takes each step on the text that the one before it left, until one misses. */
function inTurn<Step, State extends Replay>(
  steps: Step[],
  start: State,
  take: (text: State["text"], step: Step) => State | null,
): State | null {
  let state = start;
  for (const step of steps) {
    const next = take(state.text, step);
    if (!next) return null;
    state = { ...next, guesses: [...state.guesses, ...next.guesses] };
  }
  return state;
}

function replayAction({ replace = replaceExactly }: AgentRules, action: Action, text: string | null): Replay | null {
  switch (action.kind) {
    case "CREATE_FILE":
    case "UPDATE_FILE":
      return { text: action.content, guesses: [] };
    case "DELETE_FILE":
    case "DELETE_DIR":
      return { text: null, guesses: [] };
    case "CREATE_DIR":
    case "MOVE_FILE":
      return { text, guesses: [] };
    case "PATCH_FILE":
      return text === null ? null : withEndingsOf(text, replayPatch(viewOf(text), action.patch));
    case "EDIT_FILE": {
      const take = (view: string, edit: Edit): Edited | null =>
        replace(view, { ...edit, before: viewOf(edit.before), after: viewOf(edit.after) });
      return withEndingsOf(text ?? "", inTurn(editsOf(action), { text: viewOf(text ?? ""), guesses: [] }, take));
    }
  }
}

function withEndingsOf(original: string, edited: Edited | null): Edited | null {
  const file = fileTextOf(original);
  return edited && (file.view === original ? edited : { ...edited, text: replaceWholeText(file, edited.text).text });
}

/** Replaces a text that the file holds exactly. An empty one stands for the whole file. */
export function replaceExactly(text: string, { before, after, replace_all }: Edit): Edited | null {
  if (before === "") return { text: after, guesses: [] };
  if (!text.includes(before)) return null;
  if (replace_all) return { text: text.replaceAll(before, () => after), guesses: [] };
  const starts = findAll(text, before);
  const line = countNewlines(text.slice(0, starts[0])) + 1;
  return {
    text: text.replace(before, () => after),
    guesses: starts.length > 1 ? [{ line, matches: starts.length }] : [],
  };
}

/** Matches whole lines, if need be without their indentation. With `reindents`, the new lines are shifted to fit. */
export function replaceLines(text: string, { before, after }: Edit, reindents: boolean): Edited | null {
  const [lines, old] = [text.split("\n"), linesOf(before)];
  const starts = placesOf(lines, old, 0, [asSent, trimmed]);
  const [start] = starts;
  if (start === undefined) return null;
  const sample = old.findIndex((line) => line.trim() !== "");
  const real = indentOf(lines[start + sample] ?? "");
  const shift = real.length - indentOf(old[sample] ?? "").length;
  const indent = real.slice(0, Math.max(0, shift));
  const fitted = (line: string): string => (line.trim() === "" ? line : indent + line.slice(Math.max(0, -shift)));
  // Only a shift that is the same on every line is forgiven.
  if (reindents && old.some((line, at) => line.trim() !== "" && fitted(line) !== lines[start + at])) return null;
  lines.splice(start, old.length, ...(reindents ? linesOf(after).map(fitted) : after.split("\n")));
  return { text: lines.join("\n"), guesses: starts.length > 1 ? [{ line: start + 1, matches: starts.length }] : [] };
}

/** Each hunk takes its first match below the hunk before it, and below the line that its `@@` names. */
function replayPatch(text: string, patch: string): Edited | null {
  const parsed = parsePatch(patch);
  if (!parsed.ok) return null;
  const lines = linesOf(text);
  const result: string[] = [];
  const choices: { line: number; starts: number[]; length: number; next?: number }[] = [];
  let copied = 0;
  for (const hunk of parsed.value.hunks) {
    let from = copied;
    for (const heading of hunk.scopes) {
      const [at] = placesOf(lines, [heading], from);
      if (at === undefined) return null;
      from = at + 1;
    }
    const old = oldLinesOf(hunk);
    const starts = old.length === 0 ? [lines.length] : placesOf(lines, old, from);
    const start = hunk.endsFile ? starts.at(-1) : starts[0];
    if (start === undefined) return null;
    for (; copied < start; copied += 1) result.push(lines[copied] ?? "");
    const previous = choices.at(-1);
    if (previous) previous.next ??= start;
    if (hunk.scopes.length === 0 && !hunk.endsFile)
      choices.push({ line: result.length + 1, starts, length: old.length });
    for (const line of newLinesOf(hunk)) result.push(line);
    copied += old.length;
  }
  // Hunks stand in the file's order, so a match below the next hunk's place can't have been meant.
  const guesses = choices.flatMap(({ line, starts, length, next = lines.length }) => {
    const matches = starts.filter((start, at) => at === 0 || start + length <= next).length;
    return matches > 1 ? { line, matches } : [];
  });
  return { text: joinLines(result.concat(lines.slice(copied))), guesses };
}

/** How often an agent finds a text that it may also match line by line, without the indentation. */
export function countMatches(text: string, before: string): number {
  const [view, wanted] = [viewOf(text), viewOf(before)];
  return view.split(wanted).length - 1 || placesOf(view.split("\n"), linesOf(wanted), 0, [trimmed]).length;
}

/** The indexes at which these lines stand. Unless told otherwise, they are sought as a patch's are. */
export function placesOf(lines: string[], wanted: string[], from = 0, folds = PATCH_FOLDS): number[] {
  for (const fold of folds) {
    const [folded, sought] = [lines.map(fold), wanted.map(fold)];
    const starts: number[] = [];
    for (let start = from; start + sought.length <= folded.length; start += 1) {
      if (sought.every((line, at) => folded[start + at] === line)) starts.push(start);
    }
    if (starts.length > 0) return starts;
  }
  return [];
}
