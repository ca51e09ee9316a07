import { overviewOf } from "../../reports/overview";
import { percent, reportMarkdown } from "../../reports/report-markdown";
import { type CommandContext, colors, type ExitCode, fail, printAside, printable, printJson } from "../command-context";
import { percentageOf } from "../command-options";
import { prepareQuery } from "../update-index";

export async function run(
  context: CommandContext,
  words: string[],
  options: { maxFailureRate?: string },
): Promise<ExitCode> {
  const given = percentageOf(options.maxFailureRate);
  if (!given.ok) return fail(context, given);
  const limit = given.value;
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
