import { createInterface } from "node:readline/promises";
import { newestEndedRun } from "../../goldens/save/newest-run";
import { saveGolden } from "../../goldens/save/save-golden";
import { resolveTraceId } from "../../traces/read-trace";
import { type CommandContext, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { goldenResultJson, printGoldenResult } from "../print-golden";

interface Options {
  name?: string;
  keepSecrets?: boolean;
}

export async function run(
  context: CommandContext,
  prefix: string | undefined,
  out: string | undefined,
  options: Options,
): Promise<ExitCode> {
  const id = prefix ? resolveTraceId(context.workspace, prefix) : newestEndedRun(context.workspace);
  if (!id.ok) return fail(context, id);
  let saved = await saveGolden(context, id.value, { ...options, out });
  if (!saved.ok && saved.code === "ERR_LIKELY_SECRET") {
    const mayAsk = !context.json && process.stdin.isTTY && process.stderr.isTTY;
    if (!mayAsk) return fail(context, { ...saved, message: `${saved.message} Add --keep-secrets to save it anyway.` });
    if (!(await wantsToKeep(saved.message))) {
      printLine("Nothing was saved.");
      return 1;
    }
    saved = await saveGolden(context, id.value, { ...options, out, keepSecrets: true });
  }
  if (!saved.ok) return fail(context, saved);

  const result = saved.value;
  if (context.json) printJson({ ...goldenResultJson(result), created: result.created, trace_id: id.value });
  else printGoldenResult(result, [result.created ? "saved" : "saved earlier"]);
  return result.ok ? 0 : 1;
}

async function wantsToKeep(warning: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
    const answer = terminal.question(`${printable(warning)} Keep it anyway? [y/N] `).catch(() => "");
    return /^y(es)?$/i.test((await Promise.race([answer, closed])).trim());
  } finally {
    terminal.close();
  }
}
