// aider's chat history is Markdown: `#### ` is the user, `> ` is the program, and the rest is the model.
import type { Usage } from "../../run/run-state";
import type { EditCall } from "../call/edit-call";
import type { Log, LogEvent, LoggedEdit } from "../log/log-reader";
import { readLines } from "../log/read-lines";
import { appliedFiles, outcomesOf } from "./read-reply";

const STARTED = /^# aider chat started at (\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)/m;
const TOKENS = /^(\d+) prompt tokens, (\d+) completion|^Tokens: ([\d.,]+k?) sent.*?([\d.,]+k?) received/;
const VERDICT = /^(Applied edit to |The LLM did not conform|# \d+ SEARCH\/REPLACE)/;
/** Edits wait for the commit that tells what they were made on. This bounds how many. */
const MAX_HELD = 1000;

interface Chat extends Pick<EditCall, "version" | "session" | "goal" | "model" | "at"> {
  replies: number;
  edits: number;
}

/** A reply, and what the program said after it. */
interface Exchange {
  reply: string[];
  said: string[];
  usage: Usage | null;
}

export async function* readLog(log: Log): AsyncGenerator<LogEvent> {
  let chat: Chat = { version: null, session: "", goal: null, model: null, at: 0, replies: 0, edits: 0 };
  let exchange: Exchange = { reply: [], said: [], usage: null };
  let usageAhead: Usage | null = null;
  let request: string[] = [];
  const held: LogEvent[] = [];
  // An editor may have taken the spaces off the lines' ends.
  const isTrimmed = !/^(>|####) .* {2}\r?$/m.test(log.opening);
  const close = (): void => {
    held.push(...eventsOf(exchange, chat, log));
    exchange = { reply: [], said: [], usage: null };
  };

  for await (const lines of readLines(log.bytes)) {
    for (const read of lines) if (!read.ok) log.skipRow();
    for (const line of lines.flatMap((read) => (read.ok ? read.value.replace(/\r+$/, "").split("\r") : ""))) {
      // The program ends its own lines with two spaces, which tells them from a quotation or a heading in a reply.
      const isMarked = line.endsWith("  ") || (isTrimmed && (exchange.reply.length === 0 || exchange.said.length > 0));
      const started = STARTED.exec(line);
      if (isMarked && line.startsWith("####")) {
        close();
        request.push(line.slice(5).trimEnd());
        continue;
      }
      if (request.length > 0) {
        const text = request
          .join("\n")
          .trim()
          .replace(/^\/(code|architect)\s+/, "");
        if (!text.startsWith("/")) chat.goal = text || chat.goal;
        held.push(text.startsWith("/undo") ? { type: "commit", commit: "" } : { type: "gap" });
        request = [];
      }
      if (started) {
        close();
        yield* held.splice(0);
        // aider writes the time of its own machine, with no zone.
        const at = new Date(`${started[1]}T${started[2]}`).getTime() || 0;
        chat = {
          version: null,
          session: `aider-${started[1]}T${started[2]}`,
          goal: null,
          model: null,
          at,
          replies: 0,
          edits: 0,
        };
        yield { type: "session", folder: null };
        yield { type: "commit", commit: { at } };
      } else if (/^>( |$)/.test(line) && (isMarked || VERDICT.test(line.slice(2)))) {
        const said = line.slice(2).replace(/ {2}$/, "");
        exchange.said.push(said);
        chat.version = /^Aider v(\S+)/.exec(said)?.[1] ?? chat.version;
        chat.model = /^(?:Models?|Main model): (\S+) with/.exec(said)?.[1] ?? chat.model;
        // Older versions print the tokens before the reply, and newer ones after it.
        const [, prompt, completion, sent, received] = TOKENS.exec(said) ?? [];
        if (prompt) usageAhead = usageOf(prompt, completion);
        if (sent) exchange.usage = usageOf(sent, received);
        const commit = /^Commit ([0-9a-f]{7,40}) /.exec(said)?.[1];
        if (!commit) continue;
        // Before an edit, aider commits the user's own changes; after it, the edit.
        if (exchange.said.some((each) => VERDICT.test(each))) close();
        yield { type: "commit", commit: `${commit}^` };
        yield* held.splice(0);
        yield { type: "commit", commit };
      } else if (line.trim() !== "" || (exchange.reply.length > 0 && exchange.said.length === 0)) {
        if (exchange.said.length > 0) close();
        if (exchange.reply.length === 0) [exchange.usage, usageAhead] = [usageAhead, null];
        exchange.reply.push(line);
      }
    }
    if (held.length > MAX_HELD) yield* held.splice(0);
  }
  close();
  yield* held;
}

function usageOf(input = "", output = ""): Usage {
  const count = (text: string): number =>
    Math.round(Number.parseFloat(text.replaceAll(",", "")) * (text.endsWith("k") ? 1000 : 1));
  return { input_tokens: count(input), output_tokens: count(output) };
}

/** Each block is an edit of its own, since aider applies the good ones although others fail. */
function eventsOf({ reply, said, usage }: Exchange, chat: Chat, log: Log): LogEvent[] {
  if (reply.length === 0) return [];
  chat.replies += 1;
  const outcomes = outcomesOf(`${reply.join("\n")}\n`, said);
  if (outcomes.length === 0) {
    // An edit in yet another format, or one whose report is cut short.
    if (said.some((line) => VERDICT.test(line))) log.skipRow();
    return appliedFiles(said).map((file) => ({ type: "gap", command: `> ${file}` }));
  }
  return outcomes.map(({ number, action, error, quote }, index): LoggedEdit => {
    const { version, session, goal, model } = chat;
    const call: EditCall = {
      ...{ agent: log.agent, version, session, goal, model, provider: null, duration_ms: null },
      call_id: `${chat.replies}.${number}`,
      actions: [action],
      error,
      usage: index === 0 ? usage : null,
      // The log has no later time than its start, so a millisecond for each edit keeps them in order.
      at: chat.at + chat.edits++,
    };
    return { type: "edit", call, evidence: [{ path: action.path, quote }] };
  });
}
