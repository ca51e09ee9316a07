import { pipeline } from "node:stream/promises";
import { refuse } from "../../protocol/result";
import { type ExportFormat, exportTraces, streamTraces } from "../../reports/export-traces";
import { errnoOf, reasonOf } from "../../system/system-error";
import { type CommandContext, type ExitCode, fail } from "../command-context";
import type { OtlpOptions } from "../export-otlp";
import { prepareQuery } from "../update-index";

export async function run(
  context: CommandContext,
  words: string[],
  { format, ...otlp }: { format: ExportFormat | "otlp" } & OtlpOptions,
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
    const text = context.json ? asJsonArray(streamTraces(workspace, filter)) : exportTraces(workspace, filter, format);
    await pipeline(text, process.stdout, { end: false });
  } catch (error) {
    // A reader such as `head` has had all that it wanted.
    if (errnoOf(error) === "EPIPE") return 0;
    return fail({ json: false }, refuse("ERR_IO", `The export is incomplete: ${reasonOf(error)}`));
  }
  return 0;
}

async function* asJsonArray(values: AsyncIterable<unknown>): AsyncGenerator<string> {
  let separator = "\n";
  yield "[";
  for await (const value of values) {
    yield separator + JSON.stringify(value);
    separator = ",\n";
  }
  yield "\n]\n";
}
