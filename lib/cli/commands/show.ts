import { termOf } from "../../query/filter";
import { RESOLUTIONS } from "../../query/keys";
import type { Sequel } from "../../story/tell-story";
import { readTrace, resolveTraceId } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import { readTriage } from "../../traces/triage";
import { type CommandContext, must } from "../command-context";
import { printable, printJson, printLine } from "../output";
import { printTrace } from "../print-trace";

export async function run(context: CommandContext, prefix: string): Promise<void> {
  const { trace } = must(readTrace(context.workspace, must(resolveTraceId(context.workspace, prefix))));
  const sequel = await sequelOf(context, trace);
  if (context.json) return printJson({ ...trace, ...sequel });

  printTrace(trace);
  if (sequel?.resolution && sequel.resolved_by !== trace.trace_id) {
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
}

/** It takes the rest of the session, and so the index. A trace can be shown without, if that can't be used. */
async function sequelOf(context: CommandContext, trace: Trace): Promise<Sequel | undefined> {
  const hasTrouble = trace.damage?.length || trace.attempts.some(({ failures }) => failures.length > 0);
  if (trace.session_id === null || !hasTrouble) return undefined;
  const { updateIndex } = await import("../update-index");
  const { listTraces } = await import("../../trace-index/query/search-traces");
  await updateIndex(context);
  const found = await listTraces(context.workspace, [termOf("id", trace.trace_id)]);
  const row = found.ok ? found.value.rows.find(({ trace_id }) => trace_id === trace.trace_id) : undefined;
  return row && { resolution: row.resolution, resolved_by: row.resolved_by, mended: row.mended };
}
