import { parseQuery } from "../../query/parse-query";
import { COMPARED_TABLES, caveatsOf, compareQueries } from "../../reports/compare";
import { percentOf } from "../../statistics/rates";
import { type CommandContext, fail, must } from "../command-context";
import { colors, printable, printJson, printLine } from "../output";
import { printTable, shareText } from "../terminal/print-table";
import { prepareQuery } from "../update-index";

export async function run(context: CommandContext, queries: string[]): Promise<void> {
  const [first, second, more] = queries;
  if (first === undefined || second === undefined || more !== undefined) {
    fail("ERR_BAD_INPUT", 'Give two queries, each in quotes: papayu compare "model:a since:7d" "model:b since:7d".');
  }
  const secondFilter = must(parseQuery(second));
  const { filter } = await prepareQuery(context, [first]);
  const comparison = must(await compareQueries(context.workspace, filter, secondFilter));
  if (context.json) return printJson(comparison);

  for (const [name, side] of Object.entries({ A: comparison.a, B: comparison.b })) {
    printLine(
      `${colors.bold(name)}: ${printable(side.query) || "all traces"} ${colors.dim(`(${side.traces} traces)`)}`,
    );
  }
  for (const { by, title } of COMPARED_TABLES) {
    const lines = comparison[`by_${by}`];
    if (lines.length === 0) continue;
    printLine();
    printTable([[title, "A", "B"], ...lines.map(({ value, a, b }) => [value, shareText(a), shareText(b)])]);
  }
  const causes = comparison.by_cause.map(({ value }) => value);
  if (causes.length > 0 && comparison.model_by_cause.length > 0) {
    printLine();
    printTable([
      ["Model by cause", "traces", ...causes],
      ...comparison.model_by_cause.map((line) => [
        `${line.side.toUpperCase()}: ${line.model}`,
        String(line.traces),
        ...causes.map((cause) => percentOf(line.causes[cause]?.rate ?? null)),
      ]),
    ]);
  }
  printLine(`\n${colors.bold(comparison.sentence)}`);
  printLine(
    colors.dim(["In brackets: where the true rate lies, 95 times in 100.", ...caveatsOf(comparison)].join("\n")),
  );
}
