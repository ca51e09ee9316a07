import path from "node:path";
import { tokenizer, tokTypes } from "acorn";
import type { Action } from "../../../protocol/reply";
import { type Result, refuse } from "../../../protocol/result";
import type { Usage } from "../../../run/run-state";
import { actionsOfCall, askedFor, type EditCall, pathFrom, withPaths } from "../../agents/edit-call";
import { type JsonObject, listIn, objectIn, stringIn, sumIn, textIn, timeIn } from "../../loose-json";
import {
  type Evidence,
  gapOf,
  jsonRows,
  type Log,
  type LogEvent,
  type LoggedEdit,
  type LogReader,
  parseObject,
  textOfParts,
} from "../log-reader";
import { eventsOfCommand } from "../shell-commands";

const KNOWN_ROW = /^(session_meta|turn_context|response_item|event_msg|token_usage_record|world_state|compacted)$/;
const NOT_A_REQUEST = /^\s*(<\w+>|<\w+ |# AGENTS\.md instructions)/;
const PATCH_ERROR = /apply_patch verification failed[\s\S]*?(?=apply_patch verification failed|$)/g;
const COMPUTED = refuse("ERR_UNREADABLE", "Its script computed the patch, so the log does not hold it.");

type Turn = Pick<EditCall, "version" | "session" | "goal" | "model" | "provider"> & { folder: string | null };

interface OpenCall {
  id: string;
  tool: string;
  input: JsonObject;
  at: number;
  /** The tokens of the reply that made the call. They are logged after it, and its calls share them. */
  reply: { usage: Usage | null; isLogged: boolean };
  /** What happened while it ran, in order. One script may run several commands and patches. */
  items: JsonObject[];
}

export const codex: LogReader = {
  agent: "codex",
  recognises: (opening) =>
    /^\s*\{.{0,200}"type":\s*"(session_meta|response_item|turn_context|event_msg)"/.test(opening),
  places: (_root, home, env) =>
    ["sessions", "archived_sessions"].map((name) => path.join(env.CODEX_HOME || path.join(home, ".codex"), name)),
  read,
};

async function* read(log: Log): AsyncGenerator<LogEvent> {
  const turn: Turn = { version: null, session: "", goal: null, model: null, provider: null, folder: null };
  const open = new Map<unknown, OpenCall>();
  let reply: OpenCall["reply"] = { usage: null, isLogged: false };
  // Older versions log a reply's tokens after its results, so an answered call waits for the next row.
  let answered: [OpenCall, string, number][] = [];
  const settle = (): LogEvent[] => {
    const events = answered.flatMap(([call, output, end]) => eventsOf(call, output, end, turn));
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
        if (kind === "user_message" || !NOT_A_REQUEST.test(text))
          turn.goal = text.split("## My request for Codex:").at(-1)?.trim() || turn.goal;
        yield { type: "gap" };
      } else if (kind === "function_call" || kind === "custom_tool_call" || kind === "local_shell_call") {
        if (reply.isLogged) reply = { usage: null, isLogged: false };
        const input = parseObject(payload.arguments) ?? objectIn(payload.action) ?? { input: payload.input };
        const tool = textIn(payload.name) ?? "shell";
        open.set(payload.call_id, { id: String(payload.call_id), tool, input, at: at(), reply, items: [] });
      } else if (isOutput) {
        const call = open.get(payload.call_id);
        open.delete(payload.call_id);
        if (call) answered.push([call, textOfParts(objectIn(payload.output)?.content ?? payload.output, ""), at()]);
      } else if (kind === "item_completed" || kind === "patch_apply_end") {
        const item = objectIn(payload.item) ?? payload;
        const call = open.get(item.call_id ?? item.id) ?? [...open.values()].at(-1);
        if (item.changes || item.type === "CommandExecution") call?.items.push(item);
      }
    }
  }
  yield* settle();
}

function eventsOf(call: OpenCall, output: string, end: number, turn: Turn): LogEvent[] {
  const { folder: turnFolder, ...known } = turn;
  const folder = pathFrom(turnFolder, textIn(call.input.workdir) ?? ".");
  const editOf = (parsed: Result<Action[]>, error: string | null, evidence: Evidence[] = []): LoggedEdit => {
    const asked = askedFor(parsed);
    const { usage } = call.reply;
    call.reply.usage = null;
    const own = { call_id: call.id, error, usage, at: call.at, duration_ms: Math.max(0, end - call.at) };
    const actions = withPaths(asked.actions, (file) => pathFrom(folder, file));
    return { type: "edit", call: { agent: "codex", ...known, ...own, ...asked, actions }, evidence };
  };
  const isScript = call.tool === "exec";
  const direct = actionsOfCall("codex", call.tool, call.input);
  const patches = isScript ? patchesInScript(stringIn(call.input.input) ?? "") : direct ? [direct] : [];
  const errors: string[] = [...(output.match(PATCH_ERROR) ?? [])];
  const result = resultOf(output);
  if (call.items.length === 0 && !isScript) {
    if (direct) return [editOf(direct, result.isSuccess && errors.length === 0 ? null : result.text)];
    const command = scriptOf(call.input.cmd ?? call.input.command);
    return command ? eventsOfCommand(command, folder, result.isSuccess ? result.text : null) : gapOf(call.tool, null);
  }

  const events: LogEvent[] = [];
  for (const item of call.items) {
    if (!item.changes) {
      const ranIn = textIn(item.cwd)?.replace(/^file:\/\/(?:\/(?=[a-z]:))?(.*)/i, (_, url: string) => unescapeUrl(url));
      const printed = item.exit_code === 0 ? stringIn(item.aggregated_output) : null;
      events.push(...eventsOfCommand(scriptOf(item.command) ?? "", ranIn ?? folder, printed));
      continue;
    }
    const changes = Object.entries(objectIn(item.changes) ?? {}).map(([file, change]) => ({
      file: pathFrom(folder, file),
      ...objectIn(change),
    }));
    const touches = (patch: Result<Action[]>): boolean =>
      patch.ok && patch.value.every((action) => changes.some(({ file }) => file === pathFrom(folder, action.path)));
    // A script may catch a patch's failure and go on. The error then quotes that patch's file.
    const isBlamed = (patch?: Result<Action[]>): boolean =>
      patches.length > 1 && errors.length > 0 && !!patch && (!touches(patch) || quotes(errors[0] ?? "", patch));
    while (isBlamed(patches[0])) events.push(editOf(patches.shift() ?? COMPUTED, errors.shift() ?? ""));
    const [asked] = patches.splice(Math.max(0, patches.findIndex(touches)), 1);
    const hasFailed = item.success === false || item.status === "failed" || item.status === "declined";
    const patch = asked && touches(asked) ? asked : { ok: true as const, value: changes.flatMap(actionsOfChange) };
    events.push(
      hasFailed ? editOf(patch, textIn(item.stderr) ?? result.text) : editOf(patch, null, changes.map(evidenceOf)),
    );
  }
  const hasStopped =
    patches.length > 0 && (isScript ? output.startsWith("Script failed") && /patch/i.test(output) : !result.isSuccess);
  for (const error of errors.length === 0 && hasStopped ? [result.text] : patches.length > 0 ? errors : []) {
    events.push(editOf(patches.shift() ?? COMPUTED, error.trimEnd()));
  }
  return events.length > 0 ? events : [{ type: "gap" }];
}

/** Whether an error's quoted lines are in a patch. */
function quotes(error: string, patch: Result<Action[]>): boolean {
  const [, quoted] = error.split("\n");
  return (
    patch.ok && !!quoted && patch.value.some((action) => action.kind === "PATCH_FILE" && action.patch.includes(quoted))
  );
}

function unescapeUrl(url: string): string {
  return new URLSearchParams(`path=${url.replace(/[+&]/g, encodeURIComponent)}`).get("path") ?? url;
}

/** A tool's output has a heading with its exit code, or in older versions is JSON. */
function resultOf(output: string): { isSuccess: boolean; text: string } {
  const json = output.startsWith("{") ? parseObject(output) : null;
  if (json) return { isSuccess: objectIn(json.metadata)?.exit_code === 0, text: stringIn(json.output) ?? output };
  const [, heading = "", text = output] = /^((?:.*\n){1,6}?)Output:\n([\s\S]*)/.exec(output) ?? [];
  const isSuccess = /^(Exit code:|Process exited with code) 0$/m.test(heading) || output.startsWith("Success");
  return { isSuccess, text: text.replace(/^Script error:\n/, "") };
}

function scriptOf(command: unknown): string | null {
  const words = listIn(command).map(String);
  return /^-\w*c$/.test(words.at(-2) ?? "") ? (words.at(-1) ?? null) : (textIn(words.join(" ")) ?? textIn(command));
}

/** Each patch that a script holds as one string. The script is only cut into tokens, and never run. */
function patchesInScript(script: string): Result<Action[]>[] {
  if (!/apply_?patch/.test(script)) return [];
  const patches: Result<Action[]>[] = [];
  try {
    const tokens = [...tokenizer(script, { ecmaVersion: "latest", sourceType: "module" })];
    for (const [at, token] of tokens.entries()) {
      const isTemplate = token.type === tokTypes.template || token.type === tokTypes.invalidTemplate;
      const source = script.slice(token.start, token.end);
      if ((token.type !== tokTypes.string && !isTemplate) || !source.includes("*** Begin Patch")) continue;
      const isRaw = isTemplate && script.endsWith("String.raw`", token.start);
      const text = isRaw ? source : String((token as { value?: unknown }).value);
      const following = script.slice(tokens[at + (isTemplate ? 2 : 1)]?.start ?? script.length);
      const isWhole = text.includes("*** End Patch") && !/^(\.(?!trim)|\+)/.test(following);
      const patch = actionsOfCall("codex", "Bash", { command: text }) ?? actionsOfCall("codex", "apply_patch", text);
      patches.push(isWhole && patch ? patch : COMPUTED);
    }
  } catch {
    // What is not JavaScript ran no patch.
    return [];
  }
  return patches.length > 0 ? patches : [COMPUTED];
}

/** What a patch did, for one whose own text the log lacks. */
function actionsOfChange(change: JsonObject & { file: string }): Action[] {
  const { file: path, type } = change;
  if (type === "add") return [{ kind: "CREATE_FILE", path, content: stringIn(change.content) ?? "" }];
  if (type === "delete") return [{ kind: "DELETE_FILE", path }];
  const [patch, to] = [textIn(change.unified_diff), textIn(change.move_path)];
  return [
    ...(patch ? [{ kind: "PATCH_FILE", path, patch } as const] : []),
    ...(to ? [{ kind: "MOVE_FILE", path, to } as const] : []),
  ];
}

function evidenceOf({ file: path, type, content, unified_diff }: JsonObject & { file: string }): Evidence {
  if (type === "add") return { path, after: stringIn(content) ?? undefined };
  return type === "delete"
    ? { path, before: stringIn(content) ?? undefined }
    : { path, diff: textIn(unified_diff) ?? undefined };
}
