import { pipeline } from "node:stream/promises";
import { refuse } from "../../protocol/result";
import { type ExportFormat, exportTraces } from "../../reports/export-traces";
import type { SendOptions } from "../../reports/otlp/send-traces";
import { errnoOf, reasonOf } from "../../system/system-error";
import { type CommandContext, type ExitCode, fail } from "../command-context";
import { prepareQuery } from "../update-index";

export async function run(
  context: CommandContext,
  words: string[],
  { format, ...otlp }: { format: ExportFormat | "otlp" } & SendOptions,
): Promise<ExitCode> {
  if (context.json && format === "csv") {
    return fail(context, refuse("ERR_BAD_INPUT", "CSV is not JSON. Leave out --json or --format csv."));
  }
  if (format !== "otlp" && (otlp.follow || otlp.includeText)) {
    return fail(context, refuse("ERR_BAD_INPUT", "--follow and --include-text go with --format otlp."));
  }
  const query = await prepareQuery(context, words);
  if (!query.ok) return fail(context, query);
  const { workspace } = context;
  const { filter } = query.value;
  if (format === "otlp") return (await import("../export-otlp")).exportOtlp(context, filter, otlp);
  try {
    await pipeline(exportTraces(workspace, filter, context.json ? "json" : format), process.stdout, { end: false });
  } catch (error) {
    // A reader such as `head` has had all that it wanted.
    if (errnoOf(error) === "EPIPE") return 0;
    return fail({ json: false }, refuse("ERR_IO", `The export is incomplete: ${reasonOf(error)}`));
  }
  return 0;
}
