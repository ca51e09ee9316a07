import { readTrace, resolveTraceId } from "../../traces/read-trace";
import { type CommandContext, type ExitCode, fail, printJson } from "../command-context";
import { printTrace } from "../print-trace";

export async function run(context: CommandContext, prefix: string): Promise<ExitCode> {
  const id = resolveTraceId(context.workspace, prefix);
  const stored = id.ok ? readTrace(context.workspace, id.value) : id;
  if (!stored.ok) return fail(context, stored);
  if (context.json) printJson(stored.value.trace);
  else printTrace(stored.value.trace);
  return 0;
}
