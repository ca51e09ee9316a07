import { refuse } from "../../protocol/result";
import { overviewOf } from "../../reports/overview";
import { percent, reportMarkdown } from "../../reports/report-markdown";
import { type CommandContext, colors, type ExitCode, fail, printAside, printable, printJson } from "../command-context";
import { prepareQuery } from "../update-index";

export async function run(
  context: CommandContext,
  words: string[],
  options: { maxFailureRate?: string },
): Promise<ExitCode> {
  const limit = options.maxFailureRate === undefined ? null : percentageOf(options.maxFailureRate);
  if (Number.isNaN(limit)) {
    return fail(context, refuse("ERR_BAD_INPUT", "--max-failure-rate takes a percentage from 0 to 100, such as 2.5."));
  }
  const query = await prepareQuery(context, words);
  if (!query.ok) return fail(context, query);
  const { filter, unreadable } = query.value;
  const overview = await overviewOf(context.workspace, filter);
  if (!overview.ok) return fail(context, overview);

  const { count, of, rate } = overview.value.current.results.failed;
  // 7 of 100 is not over 7%, though 0.07 * 100 is over 7.
  const exceeded = limit !== null && (count * 100) / of.count > limit;
  if (context.json) printJson({ ...overview.value, unreadable, max_failure_rate: limit, exceeded });
  else process.stdout.write(printable(reportMarkdown(overview.value, unreadable)));

  if (exceeded) {
    printAside(colors.red(`${count} of ${of.count} APPLY runs failed: ${percent(rate)}, over the limit of ${limit}%.`));
  } else if (limit !== null && of.count === 0) {
    printAside(colors.yellow("No APPLY run matches, so there is no failure rate to check."));
  }
  return exceeded ? 1 : 0;
}

function percentageOf(text: string): number {
  const value = /^(\d+\.?\d*|\.\d+)%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  return value <= 100 ? value : Number.NaN;
}
