import path from "node:path";
import { createGate, type QuotedFile } from "../../secrets/gate";
import { loadSettings } from "../../settings/settings";
import { type JsonObject, objectIn, textIn } from "../../traces/loose-json";
import { generatedTest } from "../../workspace/read/generated-files";
import { resolvePath } from "../../workspace/read/resolve-path";
import { openWorkspace, realPathSoFar, type Workspace } from "../../workspace/workspace";
import type { AgentRules } from "../call/agent-rules";
import { pathsOf } from "../call/edit-call";
import type { AgentHook } from "./agent-hook";
import { damageText, findingsOf } from "./answer-text";
import { filesOnDisk } from "./call-files";
import { forgetOld } from "./hook-memory";
import { editCallOf, isCommand, lookAhead, lookBack } from "./hooked-calls";
import { appendEntries, journalOf, noteCommand } from "./journal";
import type { JournalEntry } from "./journal-format";
import { findProjectRoot } from "./project-root";
import { recordCall } from "./record-call";
import { readJournal, TurnFiles } from "./turn-files";

/** Claude Code takes 10,000 characters of context from a hook. */
const MAX_ANSWER_CHARS = 9500;
/** Further broken files are only named, with their lines. */
const MAX_QUOTED_FILES = 3;

interface Hooked {
  agent: AgentRules;
  hook: AgentHook;
  payload: JsonObject;
  event: string;
  workspace: Workspace;
  turn: TurnFiles;
}

/** Records what one payload tells, and gives what the hook prints, if it has anything to say. It writes no source file. */
export function answerHook(agent: AgentRules, json: string): object | null {
  const { hook } = agent;
  const payload = objectIn(JSON.parse(json)) ?? {};
  const [event, cwd] = [String(payload.hook_event_name), textIn(payload.cwd)];
  if (!hook || !cwd) return null;
  const tools = hook.read(payload)?.calls.map(({ tool }) => tool) ?? [String(payload.tool_name)];
  if (tools.some((tool) => isCommand(hook, tool))) noteCommand(payload);

  const journal = journalOf(payload);
  const entries = readJournal(journal);
  const root = rootOf(hook, cwd, event === hook.turn.start ? [] : entries);
  const opened = root === null ? null : openWorkspace(root);
  if (!opened?.ok) return null;
  const workspace = opened.value;
  const hooked = { agent, hook, payload, event, workspace, turn: new TurnFiles(workspace, journal, entries) };

  if (event === hook.turn.start) {
    hooked.turn.startTurn();
    forgetOld(workspace);
    return null;
  }
  if (event !== hook.turn.end) return answerCalls(hooked);
  appendEntries(journal, [{ type: "turn_end", at: Date.now() }]);
  // The model has had its chance. Asking again could keep it going for ever.
  return payload.stop_hook_active === true ? null : answerTurnEnd(hooked);
}

/** The agent's own word, else the project in which the turn began, else the one around `cwd`. */
function rootOf({ rootVariable }: AgentHook, cwd: string, entries: JournalEntry[]): string | null {
  const named = rootVariable && process.env[rootVariable];
  if (named) return named;
  const began = entries.findLast((entry) => entry.type === "turn_start")?.root;
  return began && path.join(realPathSoFar(cwd), path.sep).startsWith(path.join(began, path.sep))
    ? began
    : findProjectRoot(cwd);
}

function answerCalls({ agent, hook, payload, event, workspace, turn }: Hooked): object | null {
  const [told, settings] = [hook.read(payload), loadSettings()];
  if (!told || !settings.ok) return null;
  const calls = told.calls.map((hooked) => ({ hooked, call: editCallOf(agent, payload, hooked, workspace) }));
  const now = filesOnDisk(workspace, pathsOf(calls.flatMap(({ call }) => call?.actions ?? [])));
  const present = quotedFiles(
    workspace,
    [...now].map(([file, { before }]) => [file, before]),
  );
  const seen = told.hasRun ? lookBack(workspace, calls, now) : lookAhead(workspace, calls, now, createGate(present));
  const earlier = seen.flatMap(({ files }) => [...files].map(([path, { before }]) => ({ path, text: before })));
  const quoting = { gate: createGate([...present, ...earlier]), escaped: hook.escapes?.(event, told.calls) };
  // No text of these is kept for the event after the call, so it must be noted now whether they parse.
  if (!told.hasRun) turn.noteEdit(new Map([...now].filter(([file]) => quoting.gate.isWithheld(file))));

  const findings = seen.flatMap((each) => {
    const trace = recordCall(workspace, settings.value, each, quoting.gate);
    if (each.call.error === null) turn.noteEdit(each.files);
    return findingsOf({ call: each.call, trace, now, quoting });
  });
  const text = joinWithinLimit(findings.map((finding) => quoting.gate.text(finding)));
  return text === "" ? null : hook.answer(text, event, told.calls);
}

function answerTurnEnd({ hook, event, workspace, turn }: Hooked): object | null {
  const broken = turn.endTurn();
  if (broken.length === 0) return null;
  const gate = createGate(
    quotedFiles(
      workspace,
      broken.map(({ damage, text }) => [damage.path, text]),
    ),
  );
  const quoting = { gate, escaped: hook.escapes?.(event, []) };
  const findings = broken.map(({ damage, text }, index) => {
    const finding = damageText(damage, text, "It parsed before this session changed it.", quoting);
    return index < MAX_QUOTED_FILES ? finding : (finding.split("\n")[0] ?? "");
  });
  const count = broken.length === 1 ? "a file is" : `${broken.length} files are`;
  const opening = `papayu: ${count} left broken. Mend that before you stop, or tell the user why it is meant.`;
  // In all three agents, this makes the model go on, with the reason as its next message.
  return { decision: "block", reason: joinWithinLimit([opening, ...findings]) };
}

/** A link is withheld if the file that it leads to is. */
function quotedFiles(workspace: Workspace, texts: [string, QuotedFile["text"]][]): QuotedFile[] {
  const isGenerated = generatedTest(workspace);
  return texts.map(([path, text]) => ({
    path,
    text,
    generated: isGenerated(resolvePath(workspace, path).real_path, false),
  }));
}

function joinWithinLimit(paragraphs: string[]): string {
  let text = "";
  for (const paragraph of paragraphs)
    if (text.length + paragraph.length <= MAX_ANSWER_CHARS) text += `${paragraph}\n\n`;
  return text.trimEnd();
}
