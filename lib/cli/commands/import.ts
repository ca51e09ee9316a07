import { importNotes } from "../../agents/import/describe-import";
import type { ImportReport } from "../../agents/import/import-report";
import { type ImportSource, importSource } from "../../agents/import/import-source";
import { AGENT_NAMES } from "../../agents/table";
import { type CommandContext, cancellable, type ExitCode, fail, must } from "../command-context";
import { colors, printAside, printable, printJson, printLine, progressLine } from "../output";

const MAX_PRINTED_REJECTIONS = 50;

interface Options {
  from?: string;
  follow?: boolean;
}

export async function run(context: CommandContext, path: string | undefined, options: Options): Promise<ExitCode> {
  const source = sourceOf(path, options);
  const progress = progressLine("Edits read");
  const follow = (soFar: ImportReport): void => {
    progress.clear();
    printAside(`${totalsOf(soFar)} Following; Ctrl+C ends it.`);
  };
  const work = (signal?: AbortSignal): ReturnType<typeof importSource> =>
    importSource(context.workspace, context.settings, source, {
      onProgress: ({ imported, skipped, rejected_count }) =>
        progress.show({ done: imported + skipped + rejected_count }),
      signal,
      ...(options.follow && { follow }),
    }).finally(progress.clear);
  const report = must(await (options.follow ? cancellable(work) : work()));

  if (context.json) printJson(report);
  else printReport(report, "agents" in source ? context.workspace.root : null);
  return report.rejected_count + report.unreadable.length > 0 ? 1 : 0;
}

function sourceOf(path: string | undefined, { from, follow }: Options): ImportSource {
  if (path !== undefined && from !== undefined) fail("ERR_BAD_INPUT", "Give a path or --from, not both.");
  if (path === "-" && follow) fail("ERR_BAD_INPUT", "--follow needs a path or --from. A pipe is read until it ends.");
  if (path !== undefined) return path === "-" ? { stream: process.stdin } : { path };
  const agents = AGENT_NAMES.filter((name) => from === name || from === "all");
  if (agents.length === 0) fail("ERR_BAD_INPUT", `Give a path, or --from with one of: ${AGENT_NAMES.join(", ")}, all.`);
  return { agents };
}

function totalsOf({ imported, failed, skipped, rejected_count }: ImportReport): string {
  return `Imported: ${imported}, of which ${failed} fail. Already there: ${skipped}. Rejected: ${rejected_count}.`;
}

function printReport(report: ImportReport, searchedFor: string | null): void {
  for (const { line, reason, error_code, file } of report.rejected.slice(0, MAX_PRINTED_REJECTIONS)) {
    printLine(
      `${colors.red(printable(`${file ? `${file}, ` : ""}line ${line}:`))} ${printable(reason)} (${error_code})`,
    );
  }
  for (const note of importNotes(report)) printLine(printable(note));
  if (searchedFor !== null && Object.keys(report.logs).length === 0) {
    printLine(
      `No log was found of a session in ${printable(searchedFor)}. Name the project's folder with -C, or give a log's path.`,
    );
  }
  printLine(totalsOf(report));
  if (report.failed > 0) printLine(colors.dim("To see why they fail: papayu traces outcome:failed, or papayu serve"));
  if (report.imported > 0 && Object.keys(report.logs).length > 0) {
    printLine(colors.dim("To see which sessions went worst: papayu sessions --sort trouble"));
  }
  if (report.damaged > 0) {
    printLine(colors.dim(`Matched, but did damage: ${report.damaged}. To see them: papayu traces 'damage:*'`));
  }
}
