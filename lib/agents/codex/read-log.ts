import { parseUsage } from "../../protocol/usage";
import { type JsonObject, objectIn, parseObject, textIn, timeIn } from "../../traces/loose-json";
import { pathFrom } from "../call/project-paths";
import type { Log, LoggedCommand, Reply, RowReader } from "../log/log-reader";
import { textOfParts } from "../log/rows";
import { eventsOfCodexCall, ownerOf } from "./read-call";

const KNOWN_ROW = /^(session_meta|turn_context|response_item|event_msg|token_usage_record|world_state|compacted)$/;
const NOT_A_REQUEST = /^\s*(<\w+>|<\w+ |# AGENTS\.md instructions)/;
const CALL = /^(function_call|custom_tool_call|local_shell_call)$/;
/** A fork writes its parent's rows in one go, sooner than a model could answer. */
const REPLAY_MS = 1000;

export function readLog(log: Log): RowReader {
  const running = new Map<string, LoggedCommand>();
  let meta: JsonObject = {};
  let folder: string | null = null;
  let model: string | null = null;
  let request: string | null = null;
  let replies = new Replies(meta);
  let replayEndsAt = 0;

  return function* (row) {
    const payload = objectIn(row.payload) ?? {};
    const kind = String(row.type === "response_item" || row.type === "event_msg" ? payload.type : row.type);
    const item = kind === "item_completed" ? (objectIn(payload.item) ?? {}) : payload;
    const role = kind === "message" ? payload.role : null;
    const at = timeIn(row.timestamp);
    const isAside = at !== null && at < replayEndsAt;

    if (!KNOWN_ROW.test(String(row.type))) {
      log.count("unknown_rows");
    } else if (kind === "session_meta") {
      // A fork may replay this row of its parent's too.
      if (replayEndsAt > 0 && (isAside || payload.id === parentOf(meta))) return;
      meta = payload;
      folder = textIn(meta.cwd);
      replies = new Replies(meta);
      replayEndsAt = textIn(meta.forked_from_id) ? (at ?? 0) + REPLAY_MS : 0;
      const commit = textIn(objectIn(meta.git)?.commit_hash) ?? at ?? Date.now();
      yield { type: "session", id: textIn(meta.session_id ?? meta.id) ?? "", folder, commit, parent: parentOf(meta) };
    } else if (kind === "turn_context") {
      model = textIn(payload.model) ?? model;
      folder = textIn(payload.cwd) ?? folder;
    } else if (kind === "token_count" || kind === "token_usage_record") {
      const counted = replies.count(payload);
      if (counted && !isAside) yield { type: "reply", reply: counted };
    } else if (role === "user" || kind === "user_message" || item.type === "UserMessage") {
      const given = textOfParts(item.content ?? item.message);
      // An editor's extension puts the open files above what the user typed.
      const text =
        kind === "message" && NOT_A_REQUEST.test(given) ? "" : given.split("## My request for Codex:").at(-1)?.trim();
      // Each request is logged in two or three ways.
      if (!text || text === request) return;
      request = text;
      replies.startTurn();
      yield { type: "request", text, at, isAside: isAside || objectIn(meta.source)?.subagent !== undefined };
    } else if (CALL.test(kind) || kind === "reasoning" || role === "assistant") {
      request = null;
      const reply = replies.current(model);
      if (!CALL.test(kind)) return;
      const input = parseObject(payload.arguments) ?? objectIn(payload.action) ?? { input: payload.input };
      const ranIn = pathFrom(folder, textIn(input.workdir) ?? ".");
      log.calls.add(payload.call_id, textIn(payload.name) ?? "shell", input, { folder: ranIn, at, reply });
    } else if (kind === "function_call_output" || kind === "custom_tool_call_output") {
      const call = log.calls.take(payload.call_id);
      const output = objectIn(payload.output)?.content ?? payload.output;
      const parts = Array.isArray(output) ? output.map((part) => textOfParts([part])) : [textOfParts(output)];
      for (const event of call ? eventsOfCodexCall(log.agent, call, parts, at, running) : []) {
        yield event.type === "command" ? { ...event, isAside } : event;
      }
    } else if (item.changes || item.type === "CommandExecution") {
      (log.calls.get(item.call_id ?? item.id) ?? ownerOf(log.agent, item, [...log.calls.values()]))?.items.push(item);
    }
  };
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
    return Object.assign(this.reply && !this.isClosed ? this.reply : this.start(), { model });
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
    const reply = (isAwaited && this.reply) || this.start();
    this.isClosed = isAwaited || major !== 0 || minor > 65;
    return Object.assign(reply, { usage });
  }

  private start(): Reply {
    const { model_provider, cli_version, id, session_id = id } = this.meta;
    const thread = id === session_id ? undefined : String(id);
    this.reply = { provider: textIn(model_provider), version: textIn(cli_version), usage: null, thread };
    this.isClosed = false;
    return this.reply;
  }
}
