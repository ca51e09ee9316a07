import { termOf } from "../../query/filter";
import { RESOLUTIONS } from "../../query/keys";
import type { Sequel } from "../../story/tell-story";
import { readTrace, resolveTraceId } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import { readTriage } from "../../traces/triage";
import { type CommandContext, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { printTrace } from "../print-trace";

export async function run(context: CommandContext, prefix: string): Promise<ExitCode> {
  const id = resolveTraceId(context.workspace, prefix);
  const stored = id.ok ? readTrace(context.workspace, id.value) : id;
  if (!stored.ok) return fail(context, stored);
  const { trace } = stored.value;
  const sequel = await sequelOf(context, trace);
  if (context.json) {
    printJson({ ...trace, ...sequel });
    return 0;
  }
  printTrace(trace);
  if (sequel?.resolution) {
    const next = sequel.resolved_by ? ` Trace ${sequel.resolved_by}` : "";
    printLine(printable(`Resolution: ${sequel.resolution}. ${RESOLUTIONS[sequel.resolution]}${next}`));
  }
  if (typeof sequel?.mended === "boolean")
    printLine(`The damage was ${sequel.mended ? "" : "never "}mended in its session.`);
  const labels = Object.entries(trace.labels ?? {}).map(([key, value]) => `${key}=${value}`);
  if (labels.length > 0) printLine(printable(`Labels: ${labels.join(", ")}`));
  const triage = readTriage(context.workspace, trace.trace_id);
  if (triage.ok && triage.value.reviewed) printLine("Reviewed.");
  if (triage.ok && triage.value.note !== "") printLine(printable(`Note: ${triage.value.note}`));
  return 0;
}

/** It takes the rest of the session, and so the index. A trace can be shown without, if that can't be used. */
async function sequelOf(context: CommandContext, trace: Trace): Promise<Sequel | undefined> {
  const hasTrouble = trace.damage?.length || trace.attempts.some(({ failures }) => failures.length > 0);
  if (trace.session_id === null || !hasTrouble) return undefined;
  const [{ updateIndex }, { listTraces }] = [
    await import("../update-index"),
    await import("../../trace-index/query/search-traces"),
  ];
  await updateIndex(context);
  const found = await listTraces(context.workspace, [termOf("id", trace.trace_id)]);
  const row = found.ok ? found.value.rows.find(({ trace_id }) => trace_id === trace.trace_id) : undefined;
  return row && { resolution: row.resolution, resolved_by: row.resolved_by, mended: row.mended };
}
