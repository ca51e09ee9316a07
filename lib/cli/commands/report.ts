import { overviewOf } from "../../reports/overview";
import { reportMarkdown } from "../../reports/report-markdown";
import { formatRate } from "../../statistics/rates";
import { type CommandContext, type ExitCode, must } from "../command-context";
import { colors, printAside, printable, printJson } from "../output";
import { prepareQuery } from "../update-index";

type Options = { maxFailureRate?: number };

export async function run(context: CommandContext, words: string[], options: Options): Promise<ExitCode> {
  const limit = options.maxFailureRate ?? null;
  const { filter, unreadable } = await prepareQuery(context, words);
  const overview = must(await overviewOf(context.workspace, filter));

  const { count, of, rate } = overview.current.results.failed;
  // 7 of 100 is not over 7%, though 0.07 * 100 is over 7.
  const exceeded = limit !== null && (count * 100) / of.count > limit;
  if (context.json) printJson({ ...overview, unreadable, max_failure_rate: limit, exceeded });
  else process.stdout.write(printable(reportMarkdown(overview, unreadable)));

  if (exceeded) {
    printAside(
      colors.red(`${count} of ${of.count} APPLY runs failed: ${formatRate(rate)}, over the limit of ${limit}%.`),
    );
  } else if (limit !== null && of.count === 0) {
    printAside(colors.yellow("No APPLY run matches, so there is no failure rate to check."));
  }
  return exceeded ? 1 : 0;
}
