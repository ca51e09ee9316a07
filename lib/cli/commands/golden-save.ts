import { newestEndedRun, type SaveOptions, saveGolden } from "../../goldens/save/save-golden";
import { resolveTraceId } from "../../traces/read-trace";
import { type CommandContext, type ExitCode, fail, must } from "../command-context";
import { printable, printJson, printLine } from "../output";
import { ask } from "../terminal/ask";
import { goldenResultJson, printGoldenResult } from "./golden-test";

export async function run(
  context: CommandContext,
  prefix: string | undefined,
  out: string | undefined,
  options: SaveOptions,
): Promise<ExitCode> {
  const id = must(prefix ? resolveTraceId(context.workspace, prefix) : newestEndedRun(context.workspace));
  let saved = await saveGolden(context, id, { ...options, out });
  if (!saved.ok && saved.code === "ERR_LIKELY_SECRET") {
    const mayAsk = !context.json && process.stdin.isTTY && process.stderr.isTTY;
    if (!mayAsk) fail(saved.code, `${saved.message} Add --keep-secrets to save it anyway.`);
    if (!/^y(es)?$/i.test(await ask(`${printable(saved.message)} Keep it anyway? [y/N] `))) {
      printLine("Nothing was saved.");
      return 1;
    }
    saved = await saveGolden(context, id, { ...options, out, keepSecrets: true });
  }

  const result = must(saved);
  if (context.json) printJson({ ...goldenResultJson(result), created: result.created, trace_id: id });
  else printGoldenResult(result, [result.created ? "saved" : "saved earlier"]);
  return result.ok ? 0 : 1;
}
