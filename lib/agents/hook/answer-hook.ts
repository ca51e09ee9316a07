import { createGate, type Gate, type QuotedFile } from "../../secrets/gate";
import { loadSettings, type Settings } from "../../settings/settings";
import { parseObject, textIn } from "../../traces/loose-json";
import { storedTrace } from "../../traces/read-trace";
import { createRecorder } from "../../traces/recorder";
import { createOriginFinder } from "../../traces/session-history";
import type { Trace } from "../../traces/trace-format";
import { generatedTest } from "../../workspace/read/generated-files";
import { resolvePath } from "../../workspace/read/resolve-path";
import { openWorkspace, type Workspace } from "../../workspace/workspace";
import { outcomeOfCall } from "../call/agent-error";
import type { AgentRules } from "../call/agent-rules";
import { pathsOf, type SeenCall } from "../call/edit-call";
import { traceOfCall } from "../call/trace-of-call";
import { isCommand } from "./agent-hook";
import { callsText, gatedDamage, leftBrokenText } from "./answer-text";
import { forgetOld, Journal } from "./hook-memory";
import { editCallOf, fileOnDisk, lookAhead, lookBack } from "./hooked-calls";
import { journalOf, noteCommand } from "./journal";
import { findProjectRoot } from "./project-root";
import { TurnFiles } from "./turn-files";

/** Records what one payload tells, and gives what the hook prints, if it has anything to say. It writes no source file. */
export function answerHook(agent: AgentRules, json: string): object | null {
  const { hook } = agent;
  const payload = parseObject(json) ?? {};
  const [event, cwd] = [String(payload.hook_event_name), textIn(payload.cwd)];
  if (!hook || !cwd) return null;
  const told = hook.read(payload);
  if ((told?.calls ?? [{ tool: String(payload.tool_name) }]).some(({ tool }) => isCommand(hook, tool)))
    noteCommand(payload);

  const journal = new Journal(journalOf(payload));
  const began =
    event === hook.turn.start ? undefined : journal.entries.findLast((entry) => entry.type === "turn_start");
  const root = (hook.rootVariable && process.env[hook.rootVariable]) || findProjectRoot(cwd, began?.root);
  const opened = root === null ? null : openWorkspace(root);
  if (!opened?.ok) return null;
  const workspace = opened.value;
  const turn = new TurnFiles(workspace, journal);
  const isGenerated = generatedTest(workspace);
  // A link is withheld if the file that it leads to is.
  const quoted = (path: string, text: QuotedFile["text"]): QuotedFile => {
    return { path, text, generated: isGenerated(resolvePath(workspace, path).real_path, false) };
  };
  const escaped = hook.escapes?.(event, told?.calls ?? []);

  if (event === hook.turn.start) {
    turn.startTurn();
    forgetOld(workspace);
    return null;
  }
  if (event === hook.turn.end) {
    journal.add([{ type: "turn_end", at: Date.now() }]);
    // The model has had its chance. Asking again could keep it going for ever.
    const broken = payload.stop_hook_active === true ? [] : turn.endTurn();
    if (broken.length === 0) return null;
    const gate = createGate(broken.map(({ damage, text }) => quoted(damage.path, text)));
    // In all three agents, this makes the model go on, with the reason as its next message.
    return { decision: "block", reason: leftBrokenText(broken, { gate, escaped }) };
  }

  const settings = loadSettings();
  if (!told || !settings.ok) return null;
  const calls = told.calls.map((hooked) => ({ ...hooked, call: editCallOf(agent, payload, hooked, workspace.root) }));
  const paths = pathsOf(calls.flatMap(({ call }) => call?.actions ?? []));
  const now = new Map(paths.map((path) => [path, fileOnDisk(workspace, path)]));
  const present = [...now].map(([path, { before }]) => quoted(path, before));
  const seen = told.hasRun
    ? lookBack(workspace, journal, calls, now)
    : lookAhead(workspace, journal, calls, now, createGate(present));
  const earlier = seen.flatMap(({ files }) => [...files].map(([path, { before }]) => ({ path, text: before })));
  const gate = createGate([...present, ...earlier]);
  // No text of these is kept for the event after the call, so it must be noted now whether they parse.
  if (!told.hasRun) turn.noteEdit(new Map([...now].filter(([file]) => gate.isWithheld(file))));

  const judged = seen.map((each) => {
    const trace = recordCall(workspace, settings.value, each, gate);
    if (each.call.error === null) turn.noteEdit(each.files);
    return { call: each.call, trace, now, gate, escaped };
  });
  const text = callsText(judged);
  return text === "" ? null : hook.answer(text, event, told.calls);
}

/**
 * A hook records every edit unasked, so what it stores passes the gate for secrets, as what it answers does. It gives
 * the call's whole trace, whatever may be stored of it.
 */
function recordCall(workspace: Workspace, settings: Settings, seen: SeenCall, gate: Gate): Trace {
  const { id, call, files } = seen;
  // A log's trace knows the request and the tokens, so it stays. A miss that was predicted wrongly is put right.
  const isKnown = storedTrace(workspace, id)?.outcome === outcomeOfCall(call);
  const isWithheld = [...files.keys()].some(gate.isWithheld);
  const holdsSecret = [...files].some(([path, { before, after }]) =>
    gate.holdsSecret([before, after, call.actions], path),
  );
  const trace_raw = settings.trace_raw && !isWithheld;
  const withheld = (isWithheld || holdsSecret) && { trace_raw: false, withheld: true };
  const build = createOriginFinder(workspace)((keep) => traceOfCall(workspace, seen, keep));
  let whole: Trace | undefined;
  const record = createRecorder(workspace, { ...settings, trace: settings.trace && !isKnown, trace_raw }, () => {});
  const kept = record((keep) => {
    whole = { ...build(holdsSecret ? () => null : keep), config_snapshot: { seen_by: "hook", trace_raw, ...withheld } };
    return holdsSecret ? withoutSecrets(whole, seen, gate) : whole;
  });
  return whole ?? kept;
}

/** The diagnosis stays, less the lines that hold a secret. */
function withoutSecrets(trace: Trace, { files }: SeenCall, gate: Gate): Trace {
  const damage = trace.damage?.map((each) => gatedDamage(each, files.get(each.path)?.after, gate));
  const gated = gate.json({ ...trace, damage });
  // These repeat a diagnosis or the text that was sent, with no path by which the gate could judge them.
  return {
    ...gated,
    error_message: gated.attempts[0]?.failures[0]?.message ?? null,
    validated_json: null,
    agent: gated.agent && { ...gated.agent, error: gated.agent.error?.split("\n")[0] ?? null },
    files: gated.files.map((file) => ({ ...file, diff: null, notes: [], warnings: [] })),
  };
}
