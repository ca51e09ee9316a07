import { importNotes } from "../../agents/import/describe-import";
import type { ImportReport } from "../../agents/import/import-report";
import { type ImportSource, importSource } from "../../agents/import/import-source";
import { AGENT_NAMES } from "../../agents/table";
import { refuse } from "../../protocol/result";
import {
  type CommandContext,
  colors,
  type ExitCode,
  fail,
  printAside,
  printable,
  printJson,
  printLine,
} from "../command-context";
import { cancellingOnSignal } from "../interruption";
import { progressLine } from "../progress-line";

const MAX_PRINTED_REJECTIONS = 50;

interface Options {
  from?: string;
  follow?: boolean;
}

export async function run(context: CommandContext, path: string | undefined, options: Options): Promise<ExitCode> {
  const source = sourceOf(path, options);
  if (typeof source === "string") return fail(context, refuse("ERR_BAD_INPUT", source));

  const progress = progressLine("Edits read");
  const stop = new AbortController();
  const follow = (soFar: ImportReport): void => {
    progress.clear();
    printAside(`${totalsOf(soFar)} Following; Ctrl+C ends it.`);
  };
  const work = (): ReturnType<typeof importSource> =>
    importSource(context.workspace, context.settings, source, {
      onProgress: ({ imported, skipped, rejected_count }) =>
        progress.show({ done: imported + skipped + rejected_count }),
      signal: stop.signal,
      ...(options.follow && { follow }),
    });
  const report = await (options.follow ? cancellingOnSignal(() => stop.abort(), work) : work());
  progress.clear();
  if (!report.ok) return fail(context, report);

  if (context.json) printJson(report.value);
  else printReport(report.value, "agents" in source ? context.workspace.root : null);
  return report.value.rejected_count + report.value.unreadable.length > 0 ? 1 : 0;
}

/** What to import, or what is wrong with the command. */
function sourceOf(path: string | undefined, { from, follow }: Options): ImportSource | string {
  if (path !== undefined && from !== undefined) return "Give a path or --from, not both.";
  if (path === "-")
    return follow ? "--follow needs a path or --from. A pipe is read until it ends." : { stream: process.stdin };
  if (path !== undefined) return { path };
  const agents = AGENT_NAMES.filter((name) => from === name || from === "all");
  return agents.length > 0 ? { agents } : `Give a path, or --from with one of: ${AGENT_NAMES.join(", ")}, all.`;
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
