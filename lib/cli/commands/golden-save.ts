import { newestEndedRun, type SaveOptions, saveGolden } from "../../goldens/save/save-golden";
import { resolveTraceId } from "../../traces/read-trace";
import { type CommandContext, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { ask } from "../terminal/ask";
import { goldenResultJson, printGoldenResult } from "./golden-test";

export async function run(
  context: CommandContext,
  prefix: string | undefined,
  out: string | undefined,
  options: SaveOptions,
): Promise<ExitCode> {
  const id = prefix ? resolveTraceId(context.workspace, prefix) : newestEndedRun(context.workspace);
  if (!id.ok) return fail(context, id);
  let saved = await saveGolden(context, id.value, { ...options, out });
  if (!saved.ok && saved.code === "ERR_LIKELY_SECRET") {
    const mayAsk = !context.json && process.stdin.isTTY && process.stderr.isTTY;
    if (!mayAsk) return fail(context, { ...saved, message: `${saved.message} Add --keep-secrets to save it anyway.` });
    if (!/^y(es)?$/i.test(await ask(`${printable(saved.message)} Keep it anyway? [y/N] `))) {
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
