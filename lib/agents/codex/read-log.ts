import { objectIn, sumIn, textIn, timeIn } from "../../traces/loose-json";
import { jsonRows, type Log, type LogEvent, parseObject, textOfParts } from "../log/log-reader";
import { eventsOfCall, type OpenCall, type Turn } from "./read-call";

const KNOWN_ROW = /^(session_meta|turn_context|response_item|event_msg|token_usage_record|world_state|compacted)$/;
const NOT_A_REQUEST = /^\s*(<\w+>|<\w+ |# AGENTS\.md instructions)/;

export async function* readLog(log: Log): AsyncGenerator<LogEvent> {
  const turn: Turn = {
    agent: log.agent,
    version: null,
    session: "",
    goal: null,
    model: null,
    provider: null,
    folder: null,
  };
  const open = new Map<unknown, OpenCall>();
  let reply: OpenCall["reply"] = { usage: null, isLogged: false };
  // Older versions log a reply's tokens after its results, so an answered call waits for the next row.
  let answered: [OpenCall, string[], number][] = [];
  const settle = (): LogEvent[] => {
    const events = answered.flatMap(([call, output, end]) => eventsOfCall(call, output, end, turn));
    answered = [];
    return events;
  };

  for await (const rows of jsonRows(log)) {
    for (const row of rows) {
      const payload = objectIn(row.payload) ?? {};
      const kind = row.type === "response_item" || row.type === "event_msg" ? payload.type : row.type;
      const usage = objectIn(kind === "token_count" ? objectIn(payload.info)?.last_token_usage : payload.usage);
      if (usage && !reply.isLogged) {
        reply.usage = { input_tokens: sumIn(usage.input_tokens), output_tokens: sumIn(usage.output_tokens) };
        reply.isLogged = true;
      }
      const isOutput = kind === "function_call_output" || kind === "custom_tool_call_output";
      if (answered.length > 0 && !isOutput) yield* settle();
      const at = (): number => timeIn(row.timestamp) ?? Date.now();

      if (!KNOWN_ROW.test(String(row.type))) {
        log.skipRow();
      } else if (kind === "session_meta") {
        turn.folder = textIn(payload.cwd);
        if (!log.wants(turn.folder)) return;
        turn.session = textIn(payload.session_id ?? payload.id) ?? "";
        turn.version = textIn(payload.cli_version);
        turn.provider = textIn(payload.model_provider);
        yield { type: "session", folder: turn.folder };
        yield { type: "commit", commit: textIn(objectIn(payload.git)?.commit_hash) ?? { at: at() } };
      } else if (kind === "turn_context") {
        turn.model = textIn(payload.model) ?? turn.model;
        turn.folder = textIn(payload.cwd) ?? turn.folder;
      } else if ((kind === "message" && payload.role === "user") || kind === "user_message") {
        const text = textOfParts(payload.content ?? payload.message);
        if (kind === "user_message" || !NOT_A_REQUEST.test(text)) turn.goal = requestIn(text) ?? turn.goal;
        yield { type: "gap" };
      } else if (kind === "function_call" || kind === "custom_tool_call" || kind === "local_shell_call") {
        if (reply.isLogged) reply = { usage: null, isLogged: false };
        const input = parseObject(payload.arguments) ?? objectIn(payload.action) ?? { input: payload.input };
        const tool = textIn(payload.name) ?? "shell";
        open.set(payload.call_id, { id: String(payload.call_id), tool, input, at: at(), reply, items: [] });
      } else if (isOutput) {
        const call = open.get(payload.call_id);
        open.delete(payload.call_id);
        const output = objectIn(payload.output)?.content ?? payload.output;
        const parts = Array.isArray(output) ? output.map((part) => textOfParts([part])) : [textOfParts(output)];
        if (call) answered.push([call, parts, at()]);
      } else if (kind === "item_completed" || kind === "patch_apply_end") {
        const item = objectIn(payload.item) ?? payload;
        if (item.type === "UserMessage") turn.goal = requestIn(textOfParts(item.content)) ?? turn.goal;
        const call = open.get(item.call_id ?? item.id) ?? [...open.values()].at(-1);
        if (item.changes || item.type === "CommandExecution") call?.items.push(item);
      }
    }
  }
  yield* settle();
}

/** An editor's extension puts the open files above what the user typed. */
function requestIn(message: string): string | null {
  return textIn(message.split("## My request for Codex:").at(-1)?.trim());
}
