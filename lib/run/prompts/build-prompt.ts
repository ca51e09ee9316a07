import { sha256 } from "../../protocol/sha256";
import { type ContextBudget, fitContext } from "../context/fit-context";
import { isFormatFault } from "../recovery-policy";
import { type Attempt, lastAttempt, type RunState } from "../run-state";
import { mayRequestContext } from "../take-reply";
import { describeFailures, fallbackInstruction, formatRepairInstruction, REPAIR_INSTRUCTION } from "./failure-text";
import { clip, recallTurns, type Turn } from "./history-text";
import type { Message, Prompt } from "./prompt";
import { APPLY_INSTRUCTION, NO_MORE_CONTEXT, PLAN_INSTRUCTION, rulesFor } from "./rules";

/** What shapes a run's prompts, but not its decisions. */
export interface Briefing {
  history: Turn[];
  /** Why the request is made again, such as the output of a failed check. */
  remark: string | null;
  budget: ContextBudget;
  /** The digests of the last prompt that the user pasted into their chat. */
  seen: string[];
}

/** `block`: news unless its digest was seen. `said`: the chat holds it already. `now`: always news. */
interface Part {
  role: Message["role"];
  text: string;
  age: "block" | "said" | "now";
}

const MAX_QUOTED_REPLY_CHARS = 30_000;

const user = (text: string, age: Part["age"]): Part => ({ role: "user", text, age });

/** The prompt for the reply that a run is waiting for. */
export function buildPrompt(run: RunState, briefing: Briefing): Prompt {
  const { goal, mode, research } = run.start;
  const plans = briefing.history.slice(-1).map(({ summary }) => summary);
  const fitted = fitContext(run.context, [goal, ...plans].join("\n"), briefing.budget);
  const requestAge = run.attempts.slice(0, -1).some((attempt) => attempt.prompt) ? "said" : "now";

  const opening: Part[] = [
    { role: "system", text: rulesFor(run.protocol, research), age: "block" },
    ...fitted.blocks.map((text) => user(text, "block")),
    ...recallTurns(briefing.history).flatMap(({ said, happened }) => [user(said, "said"), user(happened, "block")]),
    user(`REQUEST:\n${goal}`, requestAge),
    user(briefing.remark ?? "", requestAge),
  ];
  const closing: Part[] = [
    ...fitted.failed_files.map((text) => user(text, "block")),
    user(mode === "plan" ? PLAN_INSTRUCTION : APPLY_INSTRUCTION, "now"),
    user(mayRequestContext(run) ? "" : NO_MORE_CONTEXT, "now"),
  ];
  const parts = [...opening, ...refusalParts(run), ...closing].filter(({ text }) => text !== "");

  const seen = new Set(briefing.seen);
  const isNews = ({ text, age }: Part): boolean => age === "now" || (age === "block" && !seen.has(sha256(text)));
  return {
    messages: joinByRole(parts),
    news:
      seen.size > 0
        ? parts
            .filter(isNews)
            .map(({ text }) => text)
            .join("\n\n")
        : null,
    digests: parts.filter(({ age }) => age === "block").map(({ text }) => sha256(text)),
    report: fitted.report,
  };
}

/** The reply that is being repaired, and what was wrong with it. It stays in view while the model asks for context. */
function refusalParts(run: RunState): Part[] {
  const { kind } = lastAttempt(run);
  const previous = run.attempts.at(-2);
  const failed = run.attempts.findLast(({ failures: [first] }) => first && !isFormatFault(first.code));
  const formatFault = kind === "format_repair" ? previous?.failures[0] : undefined;
  const quoted = failed ?? (formatFault && previous);
  if (!quoted) return [];

  const instruction = run.fallback ? fallbackInstruction(run.protocol) : REPAIR_INSTRUCTION;
  const account = failed ? `${describeFailures(failed, run.context)}\n\n${instruction}` : "";
  return [
    // Hand edits and local repairs are not in the user's chat.
    { role: "assistant", text: quoteReply(quoted), age: quoted.prompt ? "said" : "now" },
    user(account, failed === previous ? "now" : "said"),
    user(formatFault ? formatRepairInstruction(formatFault) : "", "now"),
  ];
}

function quoteReply({ reply, actions }: Attempt): string {
  return clip((actions ? JSON.stringify({ actions }) : reply)?.trim() || "(nothing)", MAX_QUOTED_REPLY_CHARS);
}

function joinByRole(parts: Part[]): Message[] {
  const messages: Message[] = [];
  for (const { role, text } of parts) {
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
