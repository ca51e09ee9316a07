import type { GoldenResult } from "../goldens/replay/test-golden";
import { comparisonLines } from "../goldens/replay/verdict";
import { colors, printable, printLine } from "./command-context";
import { paintDiffLine } from "./print-trace";

const MAX_COMPARISON_LINES = 120;

/** One line for a golden, and for one that fails its reason and expected against actual. */
export function printGoldenResult({ path, kind, mismatch }: GoldenResult, remarks: string[] = []): void {
  const aside = [...(kind === "static" ? ["static"] : []), ...remarks].join(", ");
  const mark = mismatch ? colors.red(colors.bold("FAIL")) : colors.green("ok  ");
  printLine(`${mark} ${printable(path)}${aside && colors.dim(` (${aside})`)}`);
  if (!mismatch) return;
  const lines = comparisonLines(mismatch);
  const shown = lines.slice(0, MAX_COMPARISON_LINES).map((line) => paintDiffLine(printable(line)));
  if (lines.length > shown.length) shown.push(`And ${lines.length - shown.length} more lines; --json has them all.`);
  for (const line of [printable(mismatch.reason), ...shown]) printLine(line && `     ${line}`);
  printLine();
}

/** A result as `--json` prints it. */
export function goldenResultJson({ path, ok, kind, mismatch }: GoldenResult): object {
  return { path, ok, kind, ...(mismatch && { reason: mismatch.reason, ...mismatch.comparison }) };
}
