import { percentOf, rangeOf, type Share } from "../../statistics/rates";
import { colors, printable, printLine } from "../output";

/** Prints rows in columns, the first row as their heading. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/[\n\t]/g, " ")));
  const widthOf = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  for (const [at, row] of cells.entries()) {
    const line = row.map((cell, column) => cell.padEnd(widthOf(column))).join("   ");
    printLine(at === 0 ? colors.bold(line.trimEnd()) : line.trimEnd());
  }
}

/** "13/16 81% (57–93%)" */
export function shareText(share: Share): string {
  return share.of === 0 ? "–" : `${share.count}/${share.of} ${percentOf(share.rate)} (${rangeOf(share)})`;
}
