import { parseSortOrder } from "../../query/sort-order";
import { offerQuery } from "../../trace-index/query/offer-query";
import { listTraces } from "../../trace-index/query/search-traces";
import type { TraceRow } from "../../trace-index/query/trace-rows";
import { findMisplacedTraces } from "../../traces/misplaced-traces";
import { type CommandContext, must } from "../command-context";
import { colors, oneLine, printAside, printable, printJson, printLine } from "../output";
import { prepareQuery } from "../update-index";

const OUTCOME_COLORS: Partial<Record<TraceRow["outcome"], (text: string) => string>> = {
  applied: colors.green,
  failed: colors.red,
  rolled_back: colors.red,
  interrupted: colors.yellow,
};

type Options = { limit: number; sort?: string };

export async function run(context: CommandContext, words: string[], { limit, sort }: Options): Promise<void> {
  const order = must(parseSortOrder(sort));
  const { filter, indexed, unreadable } = await prepareQuery(context, words);
  const { total, rows } = must(await listTraces(context.workspace, filter, { limit, order }));
  const offer = await offerQuery(context.workspace, filter, total);
  if (context.json) return printJson({ total, unreadable, traces: rows, ...(offer && { offer }) });

  const idWidth = rows.reduce((width, row) => Math.max(width, row.trace_id.length), 0);
  const hasProtocols = rows.some((row) => row.protocol_attempts.length > 0);
  for (const row of rows) printRow(row, idWidth, hasProtocols);
  printAside(colors.dim(summaryOf(context, rows.length, total, indexed)));
  if (offer && offer.query !== "") printAside(`This finds ${offer.count}: ${oneLine(offer.query)}`);
  if (unreadable > 0)
    printAside(colors.yellow(`Files that could not be read: ${unreadable}. \`papayu index\` lists them.`));
}

function printRow(row: TraceRow, idWidth: number, hasProtocols: boolean): void {
  const paint = OUTCOME_COLORS[row.outcome] ?? String;
  const cells = [
    row.trace_id.padEnd(idWidth),
    colors.dim(`${row.created_at.slice(0, 16)}Z`),
    paint(row.outcome.padEnd(11)),
    hasProtocols ? oneLine(row.protocol_attempts.join(">").padEnd(5)) : "",
    row.scripted ? colors.dim("(scripted)") : "",
    oneLine(row.path ?? row.goal),
    row.path_count > 1 ? colors.dim(`+${row.path_count - 1}`) : "",
    row.resolution ? colors.dim(`(${row.resolution})`) : "",
  ];
  printLine(cells.filter((cell) => cell !== "").join("  "));
  if (row.note !== "") printLine(`  ${colors.dim("note:")} ${oneLine(row.note)}`);
  if (row.error_codes.length === 0 && row.message === null) return;
  const why = [row.cause, row.message].filter((part) => part !== null).join(": ");
  printLine(`  ${colors.yellow(oneLine(row.error_codes.join(" ")))}  ${oneLine(why)}`.trimEnd());
}

function summaryOf({ workspace }: CommandContext, shown: number, total: number, indexed: number): string {
  if (indexed === 0) {
    const ways = "Name another folder with -C, start a run, or try `papayu import --from all`.";
    return printable(findMisplacedTraces(workspace)?.message ?? `No traces in ${workspace.dataFolder} yet. ${ways}`);
  }
  if (total === 0) return "No trace matches.";
  const more = shown < total ? " Raise --limit for more." : "";
  return `${shown} of ${total} shown.${more} Open one with \`papayu show ID\`.`;
}
