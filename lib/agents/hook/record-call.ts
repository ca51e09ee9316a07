// A hook records every edit unasked, so what it stores passes the gate for secrets, as what it answers does.
import type { Gate } from "../../secrets/gate";
import type { Settings } from "../../settings/settings";
import { storedTrace } from "../../traces/read-trace";
import { createRecorder } from "../../traces/recorder";
import { createOriginFinder } from "../../traces/session-history";
import type { Trace } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";
import { outcomeOfCall } from "../call/agent-error";
import type { SeenCall } from "../call/edit-call";
import { traceOfCall } from "../call/trace-of-call";
import { gatedDamage } from "./answer-text";

/** Gives the call's whole trace, whatever the settings and the gate let be stored of it. */
export function recordCall(workspace: Workspace, settings: Settings, seen: SeenCall, gate: Gate): Trace {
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
