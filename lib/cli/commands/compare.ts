import { refuse } from "../../protocol/result";
import { parseQuery } from "../../query/parse-query";
import { COMPARED_TABLES, caveatsOf, compareQueries, type QueryComparison } from "../../reports/compare";
import { percentOf } from "../../statistics/rates";
import { type CommandContext, colors, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { printTable, shareText } from "../terminal/print-table";
import { prepareQuery } from "../update-index";

export async function run(context: CommandContext, queries: string[]): Promise<ExitCode> {
  const [first, second, more] = queries;
  if (first === undefined || second === undefined || more !== undefined) {
    const usage = 'Give two queries, each in quotes: papayu compare "model:a since:7d" "model:b since:7d".';
    return fail(context, refuse("ERR_BAD_INPUT", usage));
  }
  const b = parseQuery(second);
  if (!b.ok) return fail(context, b);
  const a = await prepareQuery(context, [first]);
  const compared = a.ok ? await compareQueries(context.workspace, a.value.filter, b.value) : a;
  if (!compared.ok) return fail(context, compared);
  if (context.json) printJson(compared.value);
  else printComparison(compared.value);
  return 0;
}

function printComparison(comparison: QueryComparison): void {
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
