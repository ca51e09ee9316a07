// What a hook tells the model.

import { placeOf } from "../../engine/diagnosis/place";
import { judgeEdit } from "../../engine/edit/judge-edit";
import { replacementsOf } from "../../engine/patch/parse-patch";
import { viewOf } from "../../engine/text/file-text";
import { spanOfLine, splitLines } from "../../engine/text/lines";
import type { Action, Edit } from "../../protocol/reply";
import { type Gate, whyLeftOut } from "../../secrets/gate";
import type { Trace, TraceDamage, TraceFailure } from "../../traces/trace-format";
import type { AgentRules } from "../call/agent-rules";
import type { CallFile, CallFiles, EditCall } from "../call/edit-call";
import { replayActions } from "../call/replay-actions";
import type { BrokenFile } from "./turn-files";

/** Claude Code takes 10,000 characters of context from a hook. */
const MAX_ANSWER_CHARS = 9500;
const MAX_FINDINGS = 3;
/** Half of a fix would be sent back as if it were whole, so a longer one is left out. */
const MAX_FIX_CHARS = 3000;
const MAX_EXCERPT_CHARS = 3000;
const MAX_CONTEXT_LINES = 30;

interface Judged extends Quoting {
  call: EditCall;
  trace: Trace;
  /** The files as they are now, which is what the model's next edit must fit. */
  now: CallFiles;
}

/** What an answer may quote. */
interface Quoting {
  gate: Gate;
  /** Characters that would reach the model changed. It would copy them into its next edit. */
  escaped?: RegExp | null;
}

/** One paragraph for each miss that has a cause, or for each piece of damage. */
export function callsText(calls: Judged[]): string {
  const findings = calls.flatMap((judged) => {
    const { trace, now, gate } = judged;
    const misses = (trace.attempts[0]?.failures ?? []).filter(({ cause, origin }) => cause ?? origin);
    const missed = misses.slice(0, MAX_FINDINGS).map((failure) => missText(judged, gate.failure(failure)));
    const damaged = (trace.damage ?? []).slice(0, MAX_FINDINGS).map((each) => {
      const advice =
        each.kind === "ambiguous" ? "Make sure that this is the place that you meant." : "Mend it before you go on.";
      return `papayu: the edit was applied, with damage (${each.kind}). ${damageText(each, now.get(each.path)?.before, advice, judged)}`;
    });
    return [...missed, ...damaged].map((finding) => gate.text(finding));
  });
  return joinWithinLimit(findings);
}

/** The first few files are quoted, and further ones only named, with their lines. */
export function leftBrokenText(broken: BrokenFile[], quoting: Quoting): string {
  const findings = broken.map(({ damage, text }, index) => {
    const finding = damageText(damage, text, "It parsed before this session changed it.", quoting);
    return index < MAX_FINDINGS ? finding : (finding.split("\n")[0] ?? "");
  });
  const count = broken.length === 1 ? "a file is" : `${broken.length} files are`;
  const opening = `papayu: ${count} left broken. Mend that before you stop, or tell the user why it is meant.`;
  return joinWithinLimit([opening, ...findings]);
}

function joinWithinLimit(paragraphs: string[]): string {
  let text = "";
  for (const paragraph of paragraphs)
    if (text.length + paragraph.length <= MAX_ANSWER_CHARS) text += `${paragraph}\n\n`;
  return text.trimEnd();
}

function missText(judged: Judged, failure: TraceFailure): string {
  const { path, cause, message, origin_message, excerpt } = failure;
  const { call, now, gate } = judged;
  const text = gate.isWithheld(path) ? null : now.get(path ?? "")?.before;
  // Where nothing is like the old text, no lines are concerned; but a short file can be shown whole.
  const isShort = text && text.length <= MAX_EXCERPT_CHARS;
  const shown = excerpt ?? (isShort && { start_line: 1, text: gate.text(viewOf(text), path ?? undefined).trimEnd() });
  const lines = [
    `papayu: ${call.agent.hook?.usesPatches ? "the patch does not fit" : "the edit missed in"} ${path}${cause ? ` (cause: ${cause})` : ""}. ${message}`,
    origin_message,
    shown ? quoted("The file reads", shown) : "Read the file again.",
    ...fixesOf(judged, failure),
    call.actions.flatMap(replacementsOf).length > 1 &&
      "Nothing of this call is applied, so send its other parts again too.",
  ];
  return lines.filter(Boolean).join("\n");
}

function fixesOf({ call, now, gate }: Judged, failure: TraceFailure): string[] {
  const action = call.actions[failure.action_index ?? -1];
  const part = action && replacementsOf(action)[failure.edit_index ?? 0];
  const sent = part && { ...part, anchor: "" };
  const text = action && now.get(action.path)?.before;
  if (!sent || typeof text !== "string" || gate.isWithheld(action.path)) return [];
  // Judged anew: a hunk has no fix of its own, and a later call of the batch may have changed the file.
  const verdict = judgeEdit(text, sent);
  const offer = (words: string, edit: Edit | null | undefined): string[] => {
    const fix = edit && fixText(call.agent, action.path, text, edit);
    const isSafe = fix && fix.length <= MAX_FIX_CHARS && !gate.holdsSecret([edit, fix], action.path);
    return isSafe ? [`${words}\n${fix}`] : [];
  };
  // Codex also refuses a hunk that fits, for its `@@` line or its order.
  if (verdict.ok) return call.agent.hook?.usesPatches ? offer("This applies, if it is what you meant:", sent) : [];
  const { fix, candidates } = verdict.failure;
  const choices = candidates?.slice(0, MAX_FINDINGS);
  if (choices) return choices.flatMap(({ line, edit }) => offer(`For the match at line ${line}, send:`, edit));
  return offer(fix?.safe ? "This applies:" : "This applies, if it is what you meant:", fix?.edit);
}

/** What is wrong, the advice, and the file's lines around it. */
function damageText(damage: TraceDamage, text: CallFile["before"], advice: string, { gate, escaped }: Quoting): string {
  const { path, line } = damage;
  const { message } = gatedDamage(damage, text, gate);
  const finding = `${escaped?.test(message) ? placeOfDamage(damage) : message} ${advice}`;
  if (!text || gate.isWithheld(path)) return finding;
  const view = gate.text(viewOf(text), path);
  const { excerpt } = placeOf(view, spanOfLine(view, line));
  return `${finding}\n${escaped?.test(excerpt.text) ? `Read the file around line ${line}.` : quoted("The file now reads", excerpt)}`;
}

/** A parser's message quotes single words of the line, and no scanner knows a part of a secret. */
export function gatedDamage(damage: TraceDamage, text: CallFile["before"], gate: Gate): TraceDamage {
  const { path, line, message } = damage;
  const isAtSecret = (): boolean =>
    Boolean(whyLeftOut(gate.text(viewOf(text ?? ""), path).split("\n", line)[line - 1] ?? ""));
  const mayQuote = !gate.isWithheld(path) && !gate.holdsSecret(message) && !isAtSecret();
  return mayQuote ? damage : { ...damage, message: placeOfDamage(damage) };
}

function placeOfDamage({ kind, path, line }: TraceDamage): string {
  return `${path} ${kind === "syntax" ? "does not parse" : "is damaged"}, at line ${line}.`;
}

function quoted(words: string, { start_line, text }: NonNullable<TraceFailure["excerpt"]>): string {
  const shown = text.length > MAX_EXCERPT_CHARS ? `${text.slice(0, MAX_EXCERPT_CHARS).toWellFormed()}…` : text;
  return `${words}, from line ${start_line}:\n${shown}\nEND_OF_LINES`;
}

/** The arguments that make the agent do to `text` what `edit` does, or null. It knows only text that is unique. */
function fixText(agent: AgentRules, path: string, text: string, edit: Edit): string | null {
  const verdict = judgeEdit(text, edit);
  if (!verdict.ok) return null;
  const [view, result] = [viewOf(text), viewOf(verdict.text)];
  const [old, fresh] = [splitLines(view), splitLines(result)];
  let [head, tail] = [0, 0];
  while (head < old.length && old[head] === fresh[head]) head += 1;
  while (head + tail < Math.min(old.length, fresh.length) && old.at(-1 - tail) === fresh.at(-1 - tail)) tail += 1;
  const [removed, added] = [old.slice(head, old.length - tail), fresh.slice(head, fresh.length - tail)];
  if (view === result) return null;

  for (let context = 0; context <= MAX_CONTEXT_LINES; context += 1) {
    const above = old.slice(Math.max(0, head - context), head);
    const below = old.slice(old.length - tail, old.length - tail + context);
    if (above.length + removed.length + below.length === 0) continue;
    const { action, sent } = (agent.hook?.usesPatches ? asPatch : asStrings)(path, { above, removed, added, below });
    // The agent's own rules must find one place, and give the same text.
    const replay = replayActions(agent, [action], view);
    if (replay?.guesses.length === 0 && replay.text?.trimEnd() === result.trimEnd()) return sent;
  }
  return null;
}

type Lines = Record<"above" | "removed" | "added" | "below", string[]>;

interface Worded {
  action: Action;
  sent: string;
}

function asStrings(path: string, { above, removed, added, below }: Lines): Worded {
  const [before, after] = [[...above, ...removed, ...below].join(""), [...above, ...added, ...below].join("")];
  const sent = JSON.stringify({ old_string: before, new_string: after });
  return { action: { kind: "EDIT_FILE", path, edits: [{ anchor: "", before, after }] }, sent };
}

function asPatch(path: string, { above, removed, added, below }: Lines): Worded {
  const signed = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line.replace(/\n$/, ""));
  const lines = [...signed(" ", above), ...signed("-", removed), ...signed("+", added), ...signed(" ", below)];
  const patch = `@@\n${lines.join("\n")}\n`;
  const sent = `*** Begin Patch\n*** Update File: ${path}\n${patch}*** End Patch`;
  return { action: { kind: "PATCH_FILE", path, patch }, sent };
}
