import { readTrace, resolveTraceId } from "../../traces/read-trace";
import { readTriage } from "../../traces/triage";
import { type CommandContext, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { printTrace } from "../print-trace";

export async function run(context: CommandContext, prefix: string): Promise<ExitCode> {
  const id = resolveTraceId(context.workspace, prefix);
  const stored = id.ok ? readTrace(context.workspace, id.value) : id;
  if (!stored.ok) return fail(context, stored);
  const { trace } = stored.value;
  if (context.json) {
    printJson(trace);
    return 0;
  }
  printTrace(trace);
  const labels = Object.entries(trace.labels ?? {}).map(([key, value]) => `${key}=${value}`);
  if (labels.length > 0) printLine(printable(`Labels: ${labels.join(", ")}`));
  const triage = readTriage(context.workspace, trace.trace_id);
  if (triage.ok && triage.value.reviewed) printLine("Reviewed.");
  if (triage.ok && triage.value.note !== "") printLine(printable(`Note: ${triage.value.note}`));
  return 0;
}
