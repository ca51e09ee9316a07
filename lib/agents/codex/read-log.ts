import { parseUsage } from "../../protocol/usage";
import { type JsonObject, objectIn, textIn, timeIn } from "../../traces/loose-json";
import { pathFrom } from "../call/project-paths";
import { type Log, type LogEvent, type LoggedCommand, OpenCalls, type Reply } from "../log/log-reader";
import { jsonRows, parseObject, textOfParts } from "../log/rows";
import { type CodexCall, eventsOfCodexCall, ownerOf } from "./read-call";

const KNOWN_ROW = /^(session_meta|turn_context|response_item|event_msg|token_usage_record|world_state|compacted)$/;
const NOT_A_REQUEST = /^\s*(<\w+>|<\w+ |# AGENTS\.md instructions)/;
const CALL = /^(function_call|custom_tool_call|local_shell_call)$/;
/** A fork writes its parent's rows in one go, sooner than a model could answer. */
const REPLAY_MS = 1000;

export async function* readLog(log: Log): AsyncGenerator<LogEvent> {
  const open = new OpenCalls<Pick<CodexCall, "items">>();
  const running = new Map<string, LoggedCommand>();
  let meta: JsonObject = {};
  let folder: string | null = null;
  let model: string | null = null;
  let request: string | null = null;
  let replies = new Replies(meta);
  let replayEndsAt = 0;

  for await (const rows of jsonRows(log)) {
    for (const row of rows) {
      const payload = objectIn(row.payload) ?? {};
      const kind = String(row.type === "response_item" || row.type === "event_msg" ? payload.type : row.type);
      const item = kind === "item_completed" ? (objectIn(payload.item) ?? {}) : payload;
      const at = timeIn(row.timestamp);
      const isAside = at !== null && at < replayEndsAt;

      if (!KNOWN_ROW.test(String(row.type))) {
        log.skipRow();
      } else if (kind === "session_meta") {
        // A fork may replay this row of its parent's too.
        if (replayEndsAt > 0 && (isAside || payload.id === parentOf(meta))) continue;
        meta = payload;
        folder = textIn(meta.cwd);
        if (!log.wants(folder)) return;
        replies = new Replies(meta);
        replayEndsAt = textIn(meta.forked_from_id) ? (at ?? 0) + REPLAY_MS : 0;
        yield { type: "session", id: textIn(meta.session_id ?? meta.id) ?? "", folder, parent: parentOf(meta) };
        yield { type: "commit", commit: textIn(objectIn(meta.git)?.commit_hash) ?? { at: at ?? Date.now() } };
      } else if (kind === "turn_context") {
        model = textIn(payload.model) ?? model;
        folder = textIn(payload.cwd) ?? folder;
      } else if (kind === "token_count" || kind === "token_usage_record") {
        const counted = replies.count(payload);
        if (counted && !isAside) yield { type: "reply", reply: counted };
      } else if (
        (kind === "message" && payload.role === "user") ||
        kind === "user_message" ||
        item.type === "UserMessage"
      ) {
        const given = textOfParts(item.content ?? item.message);
        // An editor's extension puts the open files above what the user typed.
        const text =
          kind === "message" && NOT_A_REQUEST.test(given) ? "" : given.split("## My request for Codex:").at(-1)?.trim();
        // Each request is logged in two or three ways.
        if (!text || text === request) continue;
        request = text;
        open.abandon();
        replies.startTurn();
        yield { type: "request", text, at, isAside: isAside || objectIn(meta.source)?.subagent !== undefined };
      } else if (CALL.test(kind) || kind === "reasoning" || (kind === "message" && payload.role === "assistant")) {
        request = null;
        const reply = replies.current(model);
        if (!CALL.test(kind)) continue;
        const input = parseObject(payload.arguments) ?? objectIn(payload.action) ?? { input: payload.input };
        const where = { folder: pathFrom(folder, textIn(input.workdir) ?? "."), version: textIn(meta.cli_version) };
        open.add(payload.call_id, textIn(payload.name) ?? "shell", input, { ...where, at, reply, items: [] });
      } else if (kind === "function_call_output" || kind === "custom_tool_call_output") {
        const call = open.take(payload.call_id);
        const output = objectIn(payload.output)?.content ?? payload.output;
        const parts = Array.isArray(output) ? output.map((part) => textOfParts([part])) : [textOfParts(output)];
        for (const event of call ? eventsOfCodexCall(log.agent, call, parts, at, running) : []) {
          yield event.type === "command" ? { ...event, isAside } : event;
        }
      } else if (item.changes || item.type === "CommandExecution") {
        (open.get(item.call_id ?? item.id) ?? ownerOf(log.agent, item, [...open.values()]))?.items.push(item);
      }
    }
  }
  yield* open.leftOver(log);
}

function parentOf({ forked_from_id, source }: JsonObject): string | null {
  return textIn(forked_from_id ?? objectIn(objectIn(objectIn(source)?.subagent)?.thread_spawn)?.parent_thread_id);
}

/** Pairs replies with their tokens. Up to 0.63 a count stands before its reply's rows, and later after them. */
class Replies {
  private reply: Reply | null = null;
  /** The reply has its count already, so the next row of the model's starts another. */
  private isClosed = false;
  private lastCount: string | undefined;
  private lastTotal: unknown;

  constructor(private readonly meta: JsonObject) {}

  startTurn(): void {
    this.reply = null;
  }

  /** The reply that a row of the model's belongs to. */
  current(model: string | null): Reply {
    if (!this.reply || this.isClosed) this.start();
    return Object.assign(this.reply as Reply, { model });
  }

  /** Gives the reply that has just been counted. Null for a count that is only repeated. */
  count(payload: JsonObject): Reply | null {
    const info = objectIn(payload.info);
    const usage = parseUsage(info?.last_token_usage ?? payload.usage);
    const total = objectIn(info?.total_token_usage)?.total_tokens;
    const isAwaited = this.reply?.usage === null;
    const count = `${usage?.input_tokens} ${usage?.output_tokens}`;
    const isRepeat =
      (total !== undefined && total === this.lastTotal) ||
      (count === this.lastCount && (this.isClosed || total === undefined) && !isAwaited);
    this.lastTotal = total ?? this.lastTotal;
    if (!usage || isRepeat) return null;
    this.lastCount = count;
    const [major, minor = 0] = String(this.meta.cli_version).split(".").map(Number);
    if (!isAwaited) this.start();
    this.isClosed = isAwaited || major !== 0 || minor > 65;
    return Object.assign(this.reply as Reply, { usage });
  }

  private start(): void {
    const { model_provider, id, session_id = id } = this.meta;
    this.reply = {
      model: null,
      provider: textIn(model_provider),
      usage: null,
      ...(id !== session_id && { thread: String(id) }),
    };
    this.isClosed = false;
  }
}
