import { pipeline } from "node:stream/promises";
import { type ExportFormat, exportTraces } from "../../reports/export-traces";
import type { SendOptions } from "../../reports/otlp/send-traces";
import { errnoOf, reasonOf } from "../../system/system-error";
import { type CommandContext, type ExitCode, fail, printProblem } from "../command-context";
import { prepareQuery } from "../update-index";

type Options = { format: ExportFormat | "otlp" } & SendOptions;

export async function run(context: CommandContext, words: string[], { format, ...otlp }: Options): Promise<ExitCode> {
  const { workspace, json } = context;
  if (json && format === "csv") fail("ERR_BAD_INPUT", "CSV is not JSON. Leave out --json or --format csv.");
  if (format !== "otlp" && (otlp.follow || otlp.includeText)) {
    fail("ERR_BAD_INPUT", "--follow and --include-text go with --format otlp.");
  }
  const { filter } = await prepareQuery(context, words);
  if (format === "otlp") return (await import("../export-otlp")).exportOtlp(context, filter, otlp);
  try {
    await pipeline(exportTraces(workspace, filter, json ? "json" : format), process.stdout, { end: false });
  } catch (error) {
    // A reader such as `head` has had all that it wanted.
    if (errnoOf(error) === "EPIPE") return 0;
    return printProblem(false, { code: "ERR_IO", message: `The export is incomplete: ${reasonOf(error)}` });
  }
  return 0;
}
