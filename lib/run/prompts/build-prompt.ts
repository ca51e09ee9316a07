import { parseReply } from "../../protocol/parse-reply";
import { sha256 } from "../../protocol/sha256";
import { promptChars } from "../../protocol/usage";
import { withholdInJson } from "../../secrets/gate";
import { type ContextBudget, currentHashes } from "../context/context";
import { type FittedContext, fitContext } from "../context/fit-context";
import { gateOfRun } from "../context/run-gate";
import { holdsMoreThanReply, keptActions, refusedAttempt } from "../recovery-policy";
import { type Attempt, lastAttempt, type Message, type Prompt, type RunState, type Turn } from "../run-state";
import { roundsLeft } from "../take-reply";
import { describeFailures, fallbackInstruction, formatRepairInstruction, repairInstruction } from "./failure-text";
import { clip, recallTurns } from "./history-text";
import { APPLY_INSTRUCTION, allowanceText, PLAN_INSTRUCTION, QUESTION_INSTRUCTION, rulesFor } from "./rules";

/** What shapes a run's prompts, but not its decisions. */
export interface Briefing {
  history: Turn[];
  /** Why the request is made again, such as the output of a failed check. */
  remark: string | null;
  /** What holds for the whole request, and is said once: the check, piped output, the draft. */
  notices?: string[];
  budget: ContextBudget;
  /** The digests of the last prompt that the user pasted into their chat. */
  seen: string[];
  /** In place of `DEFAULT_RULES`. */
  rules?: string;
  is_question?: boolean;
  /** The run whose conversation this one goes on with, such as the plan that it carries out. */
  follows?: { state: RunState; turn: Turn };
}

/** `block`: news unless its digest was seen. `said`: the chat holds it already. `now`: always news. */
interface Part {
  role: Message["role"];
  text: string;
  age: "block" | "said" | "now";
}

const MAX_QUOTED_REPLY_CHARS = 30_000;
/** What the rules, earlier replies and accounts may take beside the context, before a prompt is written anew. */
const MAX_TALK_CHARS = 64_000;

const user = (text: string, age: Part["age"]): Part => ({ role: "user", text, age });

/**
 * The prompt for the reply that a run is waiting for. It is the one before it, the reply to that, and one more message,
 * so that a provider's cache holds all but the end. It is written anew only if that would be untrue or leave no room.
 */
export function buildPrompt(run: RunState, briefing: Briefing): Prompt {
  const plans = briefing.history.slice(-1).map(({ summary }) => summary);
  const request = [run.start.goal, ...plans].join("\n");
  const fit = (held?: Prompt): FittedContext => fitContext(run.context, request, briefing.budget, held);
  const before = extendablePrompt(run, briefing);
  if (!before) return freshPrompt(run, briefing, fit());

  const added = fit(before);
  const recut = added.missing > 0 ? fit() : added;
  return recut.missing < added.missing ? freshPrompt(run, briefing, recut) : extended(run, briefing, before, added);
}

/** The last prompt that got a reply. */
export function answeredPrompt({ attempts }: RunState): Prompt | null {
  return attempts.findLast(({ prompt, reply }) => prompt && reply !== null)?.prompt ?? null;
}

function extendablePrompt(run: RunState, briefing: Briefing): Prompt | null {
  const speaker = run.attempts.length > 1 ? run : briefing.follows?.state;
  const prompt = speaker && answeredPrompt(speaker);
  if (!prompt || prompt.messages[0]?.content !== rulesOf(run, briefing)) return null;

  // A file that has changed, or that the user has dropped, must not stay in view.
  const hashes = currentHashes(run.context);
  const { files, stats } = prompt.report;
  const isTrue = files.every(({ path, sha256: hash }) => hashes.get(path) === hash);
  const talk = promptChars(prompt) - stats.context_total_chars - run.start.goal.length;
  const hasRoom = talk <= MAX_TALK_CHARS && stats.context_total_chars <= briefing.budget.max_total_chars;
  return isTrue && hasRoom ? prompt : null;
}

function rulesOf({ protocol, start }: RunState, { rules }: Briefing): string {
  return rulesFor(protocol, start.research, rules);
}

function freshPrompt(run: RunState, briefing: Briefing, fitted: FittedContext): Prompt {
  const requestAge = run.attempts.slice(0, -1).some((attempt) => attempt.prompt) ? "said" : "now";
  const parts: Part[] = [
    { role: "system", text: rulesOf(run, briefing), age: "block" },
    ...fitted.blocks.map((text) => user(text, "block")),
    ...recallTurns(briefing.history).flatMap(({ said, happened }) => [user(said, "said"), user(happened, "block")]),
    user(`REQUEST:\n${run.start.goal}`, requestAge),
    user(briefing.remark ?? "", requestAge),
    ...(briefing.notices ?? []).map((text) => user(text, "block")),
    ...refusalParts(run),
    ...closingParts(run, briefing, fitted),
  ];
  const seen = new Set(briefing.seen);
  const isNews = ({ text, age }: Part): boolean => age === "now" || (age === "block" && !seen.has(sha256(text)));
  return {
    messages: joinByRole(parts),
    news: seen.size > 0 ? joinTexts(parts.filter(isNews)) : null,
    digests: digestsOf(parts),
    report: fitted.report,
  };
}

function extended(run: RunState, briefing: Briefing, before: Prompt, fitted: FittedContext): Prompt {
  const notices = (briefing.notices ?? []).filter((text) => !before.digests.includes(sha256(text)));
  const follows = run.attempts.length === 1 && briefing.follows;
  const parts = [
    ...(follows ? partsBetweenRuns(run.start.goal, follows.state, follows.turn, briefing) : partsSinceReply(run)),
    ...[...notices, ...fitted.blocks].map((text) => user(text, "block")),
    ...closingParts(run, briefing, fitted),
  ];
  const seen = new Set(briefing.seen);
  const isInChat = before.digests.every((digest) => seen.has(digest));
  return {
    messages: [...before.messages, ...joinByRole(parts)],
    news: isInChat ? joinTexts(parts.filter(({ age }) => age !== "said")) : null,
    digests: [...new Set([...before.digests, ...digestsOf(parts)])],
    report: fitted.report,
  };
}

/** From one run to the next: the last reply, what became of it, and what the user says now. */
function partsBetweenRuns(goal: string, earlier: RunState, turn: Turn, briefing: Briefing): Part[] {
  const replied = earlier.attempts.findLast(({ prompt, reply }) => prompt && reply !== null) ?? lastAttempt(earlier);
  const known = earlier.start.goal;
  const addition = goal.startsWith(`${known}\n`) && goal.slice(known.length).trim();
  const heading = briefing.is_question ? "QUESTION" : "ADDED TO THE REQUEST (where they differ, this wins)";
  const request = addition ? `${heading}:\n${addition}` : `REQUEST:\n${goal}`;
  return [
    { role: "assistant", text: quoteReply(earlier, replied), age: "said" },
    ...recallTurns([turn]).map(({ happened }) => user(happened, "block")),
    user(goal === known ? "" : request, "now"),
    user(briefing.remark ?? "", "now"),
  ];
}

/** Within a run: the last reply, and whatever was wrong with it. */
function partsSinceReply(run: RunState): Part[] {
  const account = refusalParts(run).filter(({ role, age }) => role === "user" && age === "now");
  return [replyPart(run, run.attempts.at(-2) ?? lastAttempt(run)), ...account];
}

function closingParts(run: RunState, { budget, is_question }: Briefing, fitted: FittedContext): Part[] {
  const planning = is_question ? QUESTION_INSTRUCTION : PLAN_INSTRUCTION;
  const chars = budget.max_total_chars - fitted.report.stats.context_total_chars;
  return [
    ...fitted.failed_files.map((text) => user(text, "block")),
    user(run.start.mode === "plan" ? planning : APPLY_INSTRUCTION, "now"),
    user(allowanceText(roundsLeft(run), chars), "now"),
  ];
}

/** The reply that is being repaired, and what was wrong with it. It stays in view while the model asks for context. */
function refusalParts(run: RunState): Part[] {
  const { kind } = lastAttempt(run);
  const previous = run.attempts.at(-2);
  const failed = refusedAttempt(run);
  const formatFault = kind === "format_repair" ? previous?.failures[0] : undefined;
  const quoted = failed ?? (formatFault && previous);
  if (!quoted) return [];

  const repair = repairInstruction(
    keptActions(run).length > 0 || (failed?.kind === "write" && holdsMoreThanReply(run)),
  );
  const instruction = run.fallback ? `${fallbackInstruction(run.protocol)} ${repair}` : repair;
  const account = failed ? `${describeFailures(failed, gateOfRun(run))}\n\n${instruction}` : "";
  return [
    replyPart(run, quoted),
    user(account, failed === previous ? "now" : "said"),
    user(formatFault ? formatRepairInstruction(formatFault) : "", "now"),
  ];
}

function replyPart(run: RunState, attempt: Attempt): Part {
  // Hand edits and local repairs are not in the user's chat.
  return { role: "assistant", text: quoteReply(run, attempt), age: attempt.prompt ? "said" : "now" };
}

/** A reply that could be read is quoted without the reasoning and prose around it. */
function quoteReply(run: RunState, { prompt, reply, actions, protocol }: Attempt): string {
  const parsed = parseReply(reply ?? "", protocol);
  const understood = parsed.ok ? parsed.value : actions && { actions };
  // Edits that we rewrote to fit, or made of the user's typing, quote lines that the model may not have been shown.
  const quoted = understood && !prompt ? withholdInJson(understood, gateOfRun(run).text) : understood;
  return clip((quoted ? JSON.stringify(quoted) : reply)?.trim() || "(nothing)", MAX_QUOTED_REPLY_CHARS);
}

function digestsOf(parts: Part[]): string[] {
  return parts.filter(({ text, age }) => text !== "" && age === "block").map(({ text }) => sha256(text));
}

function joinTexts(parts: Part[]): string {
  return parts.flatMap(({ text }) => text || []).join("\n\n");
}

function joinByRole(parts: Part[]): Message[] {
  const messages: Message[] = [];
  for (const { role, text } of parts.filter((part) => part.text !== "")) {
    const last = messages.at(-1);
    if (last?.role === role) last.content += `\n\n${text}`;
    else messages.push({ role, content: text });
  }
  return messages;
}

/** A prompt as one text: for a trace, and for pasting into a chat. */
export function promptText(messages: Message[]): string {
  return messages.map(({ role, content }) => `=== ${role.toUpperCase()} ===\n${content}`).join("\n\n");
}

/** The files that a prompt showed whole, by hash. Protocol v1 may overwrite no others. */
export function shownWhole({ report }: Prompt): Record<string, string> {
  return Object.fromEntries(report.files.filter(({ whole }) => whole).map(({ path, sha256: hash }) => [path, hash]));
}
