// aider's chat history is Markdown: `#### ` is the user, `> ` is the program, and the rest is the model.
import { type Usage, usageOf } from "../../protocol/usage";
import type { Log, LogEvent, LoggedEdit } from "../log/log-reader";
import { readLines } from "../log/rows";
import { appliedFiles, MALFORMED, outcomesOf } from "./read-reply";

const STARTED = /^# aider chat started at (\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)/m;
const TOKENS = /^\d+ prompt tokens, \d+ completion|^Tokens: [\d.,]+k? sent/;
const MODE_COMMAND = /^\/(code|architect)\s+/;
const VERDICT = /^(Applied edit to |The LLM did not conform|# \d+ SEARCH\/REPLACE)/;
/** The lines that close a report on blocks. The last three follow only where other blocks applied. */
const REPORT_END = /^(The SEARCH section must|# The other \d+ SEARCH|Don't re-send them|Just reply with fixed)/;
/** Edits wait for the commit that tells what they were made on. This bounds how many. */
const MAX_HELD = 1000;

interface Chat {
  version: string | null;
  model: string | null;
  at: number;
  replies: number;
  edits: number;
}

/** A reply, and what the program said after it. */
interface Exchange {
  reply: string[];
  said: string[];
  usage: Usage | null;
  /** Newer versions quote only the first line of a report. This tells a line that is the report's last. */
  endsReport?: (line: string) => boolean;
  /** The number of lines in `said`, up to that first one. */
  reportAt?: number;
}

export async function* readLog(log: Log): AsyncGenerator<LogEvent> {
  let chat: Chat = { version: null, model: null, at: 0, replies: 0, edits: 0 };
  let exchange: Exchange = { reply: [], said: [], usage: null };
  let usageAhead: Usage | null = null;
  let request: string[] = [];
  const held: LogEvent[] = [];
  // An editor may have taken the spaces off the lines' ends, and a formatter off those that end a paragraph.
  const isTrimmed = !/^(>|####) .* {2}\r?$/m.test(log.opening) || /^> (Tokens:|Applied edit) .*\S$/m.test(log.opening);
  const close = (): void => {
    held.push(...eventsOf(exchange, chat, log));
    exchange = { reply: [], said: [], usage: null };
  };

  for await (const read of readLines(log.bytes)) {
    if (!read.ok) log.count("unknown_rows");
    for (const line of read.ok ? read.value.replace(/\r+$/, "").split("\r") : [""]) {
      const started = STARTED.exec(line);
      const isQuoted = /^>( |$)/.test(line);
      const said = (isQuoted ? line.slice(2) : line).replace(/ {2}$/, "");
      // The program ends its own lines with two spaces, which tells them from a quotation or a heading in a reply.
      const isMarked = line.endsWith("  ") || (isTrimmed && (exchange.reply.length === 0 || exchange.said.length > 0));
      // A report whose second line is quoted is quoted throughout.
      const isAllQuoted = isQuoted && exchange.said.length === exchange.reportAt;
      if (started || isAllQuoted || (isQuoted && TOKENS.test(said))) exchange.endsReport = undefined;
      if (exchange.endsReport || (REPORT_END.test(line) && exchange.said.length > 0)) {
        exchange.said.push(line.replace(/ {2}$/, ""));
        if (exchange.endsReport?.(line)) exchange.endsReport = undefined;
        continue;
      }
      if (isMarked && line.startsWith("####")) {
        close();
        request.push(line.slice(5).trimEnd());
        continue;
      }
      // A formatter puts an empty line between the lines of a request. A command is one line.
      if (line === "" && request[0]?.startsWith("/") === false) continue;
      if (request.length > 0) {
        const text = request.join("\n").trim().replace(MODE_COMMAND, "");
        if (text.startsWith("/undo")) held.push({ type: "commit", commit: "" });
        else held.push(/^\/|^$/.test(text) ? { type: "gap" } : { type: "request", text, at: chat.at + chat.edits });
        request = [];
      }
      if (started) {
        close();
        yield* held.splice(0);
        // aider writes the time of its own machine, with no zone.
        const at = new Date(`${started[1]}T${started[2]}`).getTime() || 0;
        chat = { version: null, model: null, at, replies: 0, edits: 0 };
        yield { type: "session", id: `aider-${started[1]}T${started[2]}`, commit: at };
      } else if (isQuoted && (isMarked || exchange.said.length > 0 || VERDICT.test(said) || TOKENS.test(said))) {
        const endsReport = line.endsWith("  ") ? undefined : endOfReport(said, exchange.said, isTrimmed);
        exchange.said.push(said);
        if (endsReport) Object.assign(exchange, { endsReport, reportAt: exchange.said.length });
        chat.version = /^Aider v(\S+)/.exec(said)?.[1] ?? chat.version;
        chat.model = /^(?:Models?|Main model): (\S+) with/.exec(said)?.[1] ?? chat.model;
        // Older versions print the tokens before the reply, and newer ones after it.
        if (TOKENS.test(said) && said.startsWith("Tokens")) exchange.usage = usageIn(said);
        else if (TOKENS.test(said)) usageAhead = usageIn(said);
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

/** For the first line of a report of several lines: how to tell its last. The code that it echoes may end in spaces too. */
function endOfReport(first: string, earlier: string[], isTrimmed: boolean): Exchange["endsReport"] {
  if (/^# \d+ SEARCH\/REPLACE/.test(first)) return (line) => REPORT_END.test(line);
  if (!first.startsWith("UnifiedDiffNo") || earlier.some((line) => line.startsWith("UnifiedDiffNo"))) {
    const isMalformed = earlier.at(-1)?.includes("edit-errors.html");
    return isMalformed ? (line) => (isTrimmed ? /^$|^\^\^\^ /.test(line) : line.endsWith("  ")) : undefined;
  }
  let fences = 0;
  return (line) =>
    isTrimmed ? line.startsWith("```") && ++fences === 2 : /^(```|Note: some hunks.*|) {2}$/.test(line);
}

function usageIn(line: string): Usage {
  const count = (words: string): number => {
    const [, amount = "0", thousands] = new RegExp(`([\\d.,]+)(k?) (?:${words})`).exec(line) ?? [];
    return Math.round(Number.parseFloat(amount.replaceAll(",", "")) * (thousands ? 1000 : 1));
  };
  const parts = { cached: count("cache hit"), cacheWrite: count("cache write") };
  return usageOf(count("sent|prompt"), count("received|completion"), parts);
}

/** Each block is an edit of its own, since aider applies the good ones although others fail. */
function eventsOf({ reply: lines, said, usage }: Exchange, chat: Chat, log: Log): LogEvent[] {
  if (lines.length === 0) return [];
  chat.replies += 1;
  const reply = { model: chat.model, version: chat.version, usage };
  const edits = outcomesOf(`${lines.join("\n")}\n`, said).map(({ number, ...outcome }): LoggedEdit => {
    // The log has no later time than its start, so a millisecond for each edit keeps them in order.
    return { type: "edit", call_id: `${chat.replies}.${number}`, ...outcome, at: chat.at + chat.edits++, reply };
  });
  const replied: LogEvent = { type: "reply", reply };
  if (edits.length > 0) return [replied, ...edits];
  if (said.includes(MALFORMED) && !said.some((line) => /^# \d+ SEARCH|^UnifiedDiffNo/.test(line))) {
    const problem = { code: "ERR_SCHEMA_VALIDATION", message: "No edit could be read from the reply." } as const;
    const unread = { call_id: `${chat.replies}.1`, actions: [], problem, error: MALFORMED };
    return [replied, { type: "edit", ...unread, at: chat.at + chat.edits, reply }];
  }
  // An edit in yet another format, or one whose report is cut short.
  if (said.some((line) => VERDICT.test(line))) log.count("unknown_rows");
  return [replied, ...appliedFiles(said).map((file): LogEvent => ({ type: "gap", command: `tee "${file}"` }))];
}
