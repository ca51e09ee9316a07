import { open } from "node:fs/promises";
import { refuse } from "../../protocol/result";
import { reasonOf } from "../../system/system-error";
import { importEdits } from "../../traces/import/import-edits";
import { type CommandContext, colors, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { progressLine } from "../progress-line";

const MAX_PRINTED_REJECTIONS = 50;

export async function run(context: CommandContext, file: string): Promise<ExitCode> {
  let source: AsyncIterable<Uint8Array>;
  try {
    source = file === "-" ? process.stdin : (await open(file)).createReadStream();
  } catch (error) {
    return fail(context, refuse("ERR_BAD_INPUT", `Could not open ${file}: ${reasonOf(error)}.`));
  }

  const progress = progressLine("Lines read");
  const report = await importEdits(
    context.workspace,
    context.settings,
    source,
    ({ imported, skipped, rejected_count }) => progress.show({ done: imported + skipped + rejected_count }),
  );
  progress.clear();
  if (!report.ok) return fail(context, report);

  const { imported, failed, skipped, rejected, rejected_count } = report.value;
  if (context.json) {
    printJson(report.value);
  } else {
    for (const { line, reason } of rejected.slice(0, MAX_PRINTED_REJECTIONS)) {
      printLine(`${colors.red(`line ${line}:`)} ${printable(reason)}`);
    }
    printLine(
      `Imported: ${imported}, of which ${failed} fail. Already there: ${skipped}. Rejected: ${rejected_count}.`,
    );
    if (failed > 0) printLine(colors.dim("To see why they fail: papayu traces outcome:failed, or papayu serve"));
  }
  return rejected_count > 0 ? 1 : 0;
}
