// What one finished call of Codex did. A patch may come as a tool's input, in a heredoc, or inside JavaScript.

import querystring from "node:querystring";
import { tokenizer, tokTypes } from "acorn";
import type { Action } from "../../protocol/reply";
import { quietly } from "../../system/system-error";
import { type JsonObject, listIn, numberIn, objectIn, parseObject, stringIn, textIn } from "../../traces/loose-json";
import { NEVER_RAN, wasDiscarded } from "../call/agent-error";
import type { AgentRules, Asked } from "../call/agent-rules";
import { actionsOfCall, mayWrite } from "../call/edit-call";
import { pathFrom } from "../call/project-paths";
import { type Evidence, editOfCall, type LogEvent, type LoggedCommand, type OpenCall } from "../log/log-reader";
import { hasFailed } from "../log/rows";

const BLAMED_FILE = /(?:expected lines in|context '.*' in|file to update) (.+?)(?:: .*|:)?$/m;
const PATCH_ERROR = /apply_patch verification failed[\s\S]*?(?=apply_patch verification failed|$)/g;
const COMPUTED: Asked = {
  actions: [],
  problem: { code: "ERR_UNREADABLE", message: "Its script computed the patch, so the log does not hold it." },
};

/** The call that an item belongs to, where it names none. Codex logs all calls of a reply first, and runs them in order. */
export function ownerOf(agent: AgentRules, item: JsonObject, open: OpenCall[]): OpenCall | undefined {
  if (open.length < 2) return open[0];
  if (!item.changes) {
    const script = scriptOf(item.command);
    const quoted = JSON.stringify(script).slice(1, -1);
    return (
      open.find(({ input }) => String(input.input).includes(quoted) || scriptOf(input.cmd) === script) ?? open.at(-1)
    );
  }
  const free = open
    .map((call) => ({ call, patches: patchesOf(agent, call), changes: changesOf(item, call) }))
    .filter(({ call, patches }) => patches.length > call.items.filter(({ changes }) => changes).length)
    .map((each) => ({ ...each, fitting: each.patches.filter((patch) => fits(patch, each.changes, each.call)) }));
  const found =
    free.find(({ fitting, changes }) => fitting.some((patch) => explains(patch, changes))) ??
    free.find(({ patches }) => patches.includes(COMPUTED)) ??
    free.find(({ fitting }) => fitting.length > 0);
  return found?.call ?? open.at(-1);
}

type Change = JsonObject & { file: string };

function changesOf(item: JsonObject, { folder }: OpenCall): Change[] {
  return Object.entries(objectIn(item.changes) ?? {}).map(([file, change]) => ({
    ...objectIn(change),
    file: pathFrom(folder, file),
  }));
}

function patchesOf(agent: AgentRules, { tool, input }: OpenCall): Asked[] {
  if (tool === "exec") return patchesInScript(agent, stringIn(input.input) ?? "");
  const patch = actionsOfCall(agent, tool, input);
  return patch ? [patch] : [];
}

/** Whether each file of a patch is among those that were changed. */
function fits(patch: Asked | undefined, changes: Change[], { folder }: OpenCall): patch is Asked {
  const isChanged = ({ path }: Action): boolean => changes.some(({ file }) => file === pathFrom(folder, path));
  return !!patch && !patch.problem && patch.actions.every(isChanged);
}

function hunksOf(patch?: Asked): string {
  return (patch?.actions ?? []).flatMap((action) => (action.kind === "PATCH_FILE" ? action.patch : [])).join("\n");
}

/** Whether a patch has each line that was added or removed, which tells two patches of one file apart. */
function explains(patch: Asked, changes: Change[]): boolean {
  const lines = hunksOf(patch).split("\n");
  const known = new Set(lines.map((line) => line.slice(1).trim()));
  const done = changes.flatMap(({ unified_diff }) => stringIn(unified_diff)?.match(/^[-+](?![-+]{2} ).*/gm) ?? []);
  return done.every((line) => known.has(line.slice(1).trim()));
}

/** A command that outlasts its call is polled by later ones. `running` holds it meanwhile. */
function commandOf(call: OpenCall, printed: string, running: Map<string, LoggedCommand>): LogEvent[] {
  const { id, at, folder, input } = call;
  const { exit, text, process } = resultOf(printed);
  const polled = call.tool === "write_stdin" ? running.get(String(input.session_id)) : undefined;
  const command = polled?.command ?? scriptOf(input.cmd ?? input.command);
  if (command === null) return mayWrite(call.tool) ? [{ type: "gap" }] : [];
  // Older versions give a failed command's output bare.
  const failed = exit !== null ? exit !== 0 : process || wasDiscarded(text) ? null : true;
  const output = (polled?.output ?? "") + text;
  const event: LoggedCommand = { type: "command", id, at, command, folder, ...polled, output, failed };
  if (process) running.set(process, event);
  else running.delete(String(input.session_id));
  return [event];
}

/** `printed` is the call's output, a part for each thing that a script printed. */
export function eventsOfCodexCall(
  agent: AgentRules,
  call: OpenCall,
  printed: string[],
  end: number | null,
  running: Map<string, LoggedCommand>,
): LogEvent[] {
  const isScript = call.tool === "exec";
  const patches = patchesOf(agent, call);
  const [direct] = isScript ? [] : patches;
  if (!isScript && !direct && call.items.length === 0) return commandOf(call, printed.join(""), running);

  const editOf = (patch: Asked, error: string | null, evidence: Evidence[] = []): LogEvent => {
    // The error still names the file of a patch that the log lacks.
    const path = patch.problem && BLAMED_FILE.exec(error ?? "")?.[1];
    const asked: Asked = path ? { ...patch, actions: [{ kind: "PATCH_FILE", path, patch: "" }] } : patch;
    return { ...editOfCall(asked, call, error, end), evidence };
  };
  const result = resultOf(printed.join(""));
  const isFailure = isScript
    ? wasDiscarded(result.text)
    : result.exit !== 0 && !/^Success\. Updated/m.test(result.text);
  const errors = patches.length === 0 ? [] : errorsIn(printed, isFailure ? result.text : null);

  const events: LogEvent[] = [];
  for (const [index, item] of call.items.entries()) {
    if (!item.changes) {
      const [command, folder] = [scriptOf(item.command) ?? "", folderOf(item.cwd) ?? call.folder];
      const [output, failed] = [stringIn(item.aggregated_output), hasFailed(item.exit_code)];
      events.push({ type: "command", id: `${call.id} ${index}`, at: call.at, command, folder, output, failed });
      continue;
    }
    const changes = changesOf(item, call);
    // A script may catch a patch's failure, and go on to the one that made this change.
    while (patches.length > 1 && errors[0] && (!fits(patches[0], changes, call) || quotes(errors[0], patches[0]))) {
      events.push(editOf(patches.shift() ?? COMPUTED, errors.shift() ?? ""));
    }
    const fitting = patches.findIndex((each) => fits(each, changes, call));
    const [asked] = patches.splice(Math.max(0, fitting), 1);
    const patch = fits(asked, changes, call) ? asked : { actions: changes.flatMap(actionsOfChange) };
    const isRefused = item.success === false || item.status === "failed" || item.status === "declined";
    const fallback = item.status === "declined" ? NEVER_RAN : "The patch failed.";
    const error = isRefused ? [errors.shift(), textIn(item.stderr), fallback].find(Boolean) : null;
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
function quotes(error: string, patch?: Asked): boolean {
  const [, quoted] = error.split("\n");
  return !!quoted && hunksOf(patch).includes(quoted);
}

/** A command's folder is logged as a URL, which may be of another system than this one. */
function folderOf(cwd: unknown): string | null {
  const url = textIn(cwd);
  return url?.startsWith("file://") ? querystring.unescape(url.replace(/^file:\/\/(\/(?=[a-z]:))?/i, "")) : url;
}

/** A tool's output has a heading with its exit code, or in older versions is JSON. `process` names one that goes on. */
function resultOf(output: string): { exit: number | null; text: string; process?: string } {
  const json = output.startsWith("{") ? parseObject(output) : null;
  const metadata = objectIn(json?.metadata);
  if (metadata) return { exit: numberIn(metadata.exit_code), text: stringIn(json?.output) ?? output };
  const [, heading = "", text = output] = /^((?:.*\n){1,6}?)Output:\n([\s\S]*)/.exec(output) ?? [];
  // A heredoc's patch is reported under a second heading.
  if (/^Wall time: .*\n$/.test(heading) && text.startsWith("Exit code: ")) return resultOf(text);
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)$/m.exec(heading)?.[1];
  const exit = code !== undefined ? Number(code) : output.startsWith("Success") ? 0 : null;
  const process = /^Process running with session ID (\S+)/m.exec(heading)?.[1];
  return { exit, text: text.replace(/^Wall time: .*\n/, ""), process };
}

function scriptOf(command: unknown): string | null {
  const words = listIn(command).map(String);
  return /^(-\w*c|-command|\/c)$/i.test(words.at(-2) ?? "")
    ? (words.at(-1) ?? null)
    : (textIn(words.join(" ")) ?? textIn(command));
}

/** Each patch that a script holds as one string. The script is only cut into tokens, and never run. */
function patchesInScript(agent: AgentRules, script: string): Asked[] {
  if (!/apply_?patch/.test(script)) return [];
  const tokens = quietly(() => [...tokenizer(script, { ecmaVersion: "latest", sourceType: "module" })]);
  // What is not JavaScript ran no patch.
  if (!tokens) return [];
  const patches = tokens.flatMap((token, at) => {
    const isTemplate = token.type === tokTypes.template || token.type === tokTypes.invalidTemplate;
    const source = script.slice(token.start, token.end);
    if ((token.type !== tokTypes.string && !isTemplate) || !source.includes("*** Begin Patch")) return [];
    const isRaw = isTemplate && script.endsWith("String.raw`", token.start);
    const text = isRaw ? source : String((token as { value?: unknown }).value);
    const following = script.slice(tokens[at + (isTemplate ? 2 : 1)]?.start ?? script.length);
    const isWhole = text.includes("*** End Patch") && !/^(\.(?!trim)|\+)/.test(following);
    const patch = actionsOfCall(agent, "Bash", { command: text }) ?? actionsOfCall(agent, "apply_patch", text);
    return isWhole && patch ? patch : COMPUTED;
  });
  return patches.length > 0 ? patches : [COMPUTED];
}

/** What a patch did, for one whose own text the log lacks. */
function actionsOfChange(change: Change): Action[] {
  const { file: path, type } = change;
  if (type === "add") return [{ kind: "CREATE_FILE", path, content: stringIn(change.content) ?? "" }];
  if (type === "delete") return [{ kind: "DELETE_FILE", path }];
  const [patch, to] = [textIn(change.unified_diff), textIn(change.move_path)];
  return [
    ...(patch ? [{ kind: "PATCH_FILE", path, patch } as const] : []),
    ...(to ? [{ kind: "MOVE_FILE", path, to } as const] : []),
  ];
}

function evidenceOf({ file: path, type, content, unified_diff }: Change): Evidence {
  const text = stringIn(content) ?? undefined;
  if (type === "add") return { path, after: text };
  return type === "delete" ? { path, before: text } : { path, diff: textIn(unified_diff) ?? undefined };
}
