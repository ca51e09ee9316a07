// What one finished call of Codex did. A patch may come as a tool's input, in a heredoc, or inside JavaScript.

import querystring from "node:querystring";
import { tokenizer, tokTypes } from "acorn";
import type { Action } from "../../protocol/reply";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { Usage } from "../../run/run-state";
import { type JsonObject, listIn, objectIn, stringIn, textIn } from "../../traces/loose-json";
import type { AgentRules } from "../call/agent-rules";
import { actionsOfCall, askedFor, type EditCall, pathFrom, withPaths } from "../call/edit-call";
import { type Evidence, gapOf, type LogEvent, type LoggedEdit, parseObject } from "../log/log-reader";
import { eventsOfCommand } from "../log/shell-commands";

const BLAMED_FILE = /(?:expected lines in|context '.*' in|file to update) (.+?)(?:: .*|:)?$/m;
const PATCH_ERROR = /apply_patch verification failed[\s\S]*?(?=apply_patch verification failed|$)/g;
const COMPUTED = refuse("ERR_UNREADABLE", "Its script computed the patch, so the log does not hold it.");

type Patch = Result<Action[]>;

export type Turn = Pick<EditCall, "agent" | "version" | "session" | "goal" | "model" | "provider"> & {
  folder: string | null;
};

export interface OpenCall {
  id: string;
  tool: string;
  input: JsonObject;
  at: number;
  /** The tokens of the reply that made the call. They are logged after it, and its calls share them. */
  reply: { usage: Usage | null; isLogged: boolean };
  /** What happened while it ran, in order. One script may run several commands and patches. */
  items: JsonObject[];
}

/** `printed` is the call's output, a part for each thing that a script printed. */
export function eventsOfCall(call: OpenCall, printed: string[], end: number, turn: Turn): LogEvent[] {
  const { folder: turnFolder, ...known } = turn;
  const folder = pathFrom(turnFolder, textIn(call.input.workdir) ?? ".");
  const isScript = call.tool === "exec";
  const direct = actionsOfCall(turn.agent, call.tool, call.input);
  const result = resultOf(printed.join(""));
  const command = scriptOf(call.input.cmd ?? call.input.command);
  if (!isScript && !direct && call.items.length === 0) {
    return command ? eventsOfCommand(command, folder, result.isSuccess ? result.text : null) : gapOf(call.tool, null);
  }

  const editOf = (patch: Patch, error: string | null, evidence: Evidence[] = []): LoggedEdit => {
    const { actions, problem } = askedFor(patch);
    // The error still names the file of a patch that the log lacks.
    const blamed = problem && BLAMED_FILE.exec(error ?? "")?.[1];
    const named: Action[] = blamed ? [{ kind: "PATCH_FILE", path: blamed, patch: "" }] : actions;
    const own = {
      call_id: call.id,
      error,
      usage: call.reply.usage,
      at: call.at,
      duration_ms: Math.max(0, end - call.at),
    };
    call.reply.usage = null;
    return {
      type: "edit",
      call: { ...known, ...own, problem, actions: withPaths(named, (file) => pathFrom(folder, file)) },
      evidence,
    };
  };
  const patches = isScript ? patchesInScript(turn.agent, stringIn(call.input.input) ?? "") : direct ? [direct] : [];
  const errors = patches.length === 0 ? [] : errorsIn(printed, isScript || result.isSuccess ? null : result.text);

  const events: LogEvent[] = [];
  for (const item of call.items) {
    if (!item.changes) {
      const output = item.exit_code === 0 ? stringIn(item.aggregated_output) : null;
      events.push(...eventsOfCommand(scriptOf(item.command) ?? "", folderOf(item.cwd) ?? folder, output));
      continue;
    }
    const changes = Object.entries(objectIn(item.changes) ?? {}).map(([file, change]) => ({
      ...objectIn(change),
      file: pathFrom(folder, file),
    }));
    const fits = (patch?: Patch): patch is Patch =>
      patch?.ok === true &&
      patch.value.every((action) => changes.some(({ file }) => file === pathFrom(folder, action.path)));
    // A script may catch a patch's failure, and go on to the one that made this change.
    while (patches.length > 1 && errors[0] && (!fits(patches[0]) || quotes(errors[0], patches[0]))) {
      events.push(editOf(patches.shift() ?? COMPUTED, errors.shift() ?? ""));
    }
    const [asked] = patches.splice(Math.max(0, patches.findIndex(fits)), 1);
    const patch = fits(asked) ? asked : succeed(changes.flatMap(actionsOfChange));
    const hasFailed = item.success === false || item.status === "failed" || item.status === "declined";
    const error = hasFailed ? [errors.shift(), textIn(item.stderr), "The patch was not applied."].find(Boolean) : null;
    events.push(editOf(patch, error ?? null, error ? [] : changes.map(evidenceOf)));
  }
  for (const error of errors) events.push(editOf(patches.shift() ?? COMPUTED, error));
  // Older versions log no change, so a patch that met no error was applied.
  if (direct && patches.length > 0) events.push(editOf(direct, null));
  return events.length > 0 ? events : [{ type: "gap" }];
}

/** The errors of a call's patches, without anything else that it printed. */
function errorsIn(printed: string[], otherFailure: string | null): string[] {
  const errors = otherFailure === null ? printed.flatMap((part) => part.match(PATCH_ERROR) ?? []) : [otherFailure];
  const stopped = printed.join("").match(/^Script failed[\s\S]*Script error:\n(.*patch.*)/i)?.[1];
  return (errors.length === 0 && stopped ? [stopped] : errors).map((error) => error.trimEnd());
}

/** Whether an error's quoted lines are in a patch. */
function quotes(error: string, patch?: Patch): boolean {
  const [, quoted] = error.split("\n");
  return (
    !!patch?.ok &&
    !!quoted &&
    patch.value.some((action) => action.kind === "PATCH_FILE" && action.patch.includes(quoted))
  );
}

/** A command's folder is logged as a URL, which may be of another system than this one. */
function folderOf(cwd: unknown): string | null {
  const url = textIn(cwd);
  return url?.startsWith("file://") ? querystring.unescape(url.replace(/^file:\/\/(\/(?=[a-z]:))?/i, "")) : url;
}

/** A tool's output has a heading with its exit code, or in older versions is JSON. */
function resultOf(output: string): { isSuccess: boolean; text: string } {
  const json = output.startsWith("{") ? parseObject(output) : null;
  if (json) return { isSuccess: objectIn(json.metadata)?.exit_code === 0, text: stringIn(json.output) ?? output };
  const [, heading = "", text = output] = /^((?:.*\n){1,6}?)Output:\n([\s\S]*)/.exec(output) ?? [];
  const isSuccess = /^(Exit code:|Process exited with code) 0$/m.test(heading) || output.startsWith("Success");
  return { isSuccess, text };
}

function scriptOf(command: unknown): string | null {
  const words = listIn(command).map(String);
  return /^-\w*c$/.test(words.at(-2) ?? "") ? (words.at(-1) ?? null) : (textIn(words.join(" ")) ?? textIn(command));
}

/** Each patch that a script holds as one string. The script is only cut into tokens, and never run. */
function patchesInScript(agent: AgentRules, script: string): Patch[] {
  if (!/apply_?patch/.test(script)) return [];
  const patches: Patch[] = [];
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
      const patch = actionsOfCall(agent, "Bash", { command: text }) ?? actionsOfCall(agent, "apply_patch", text);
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
