import path from "node:path";
import { findGoldens, type GoldenFile, readGolden } from "../../goldens/golden-files";
import { GOLDENS_FOLDER } from "../../goldens/golden-format";
import { junitReport, type TestCase } from "../../goldens/replay/junit";
import { type GoldenResult, resultOf, testGolden } from "../../goldens/replay/test-golden";
import { isForAgent, testWithAgent } from "../../goldens/replay/test-with-agent";
import { comparisonLines, plainMismatch } from "../../goldens/replay/verdict";
import { acceptResult } from "../../goldens/save/write-golden";
import { type CommandContext, cancellable, type ExitCode, fail, placeOf, writeReport } from "../command-context";
import { colors, printable, printJson, printLine } from "../output";
import { paintDiffLine } from "../print-trace";

const MAX_COMPARISON_LINES = 120;

interface Options {
  update?: boolean;
  junit?: string;
  agent?: string;
}

/** A result, and whether it came from the user's agent or from rewriting the golden. */
type Tested = GoldenResult & { by?: "agent" | "updated" };

export async function run(context: CommandContext, given: string | undefined, options: Options): Promise<ExitCode> {
  const files = findGoldens(context.workspace, given === undefined ? undefined : placeOf(context, given));
  const results: Tested[] = [];
  for (const file of files) {
    const result = await testOne(context, file, options);
    if (!result) return 1;
    results.push(result);
    if (!context.json) printGoldenResult(result, result.by && [result.by]);
  }

  const failed = results.filter(({ ok }) => !ok).length;
  const report = {
    passed: results.length - failed,
    failed,
    results: results.map((result) => ({ ...goldenResultJson(result), ...(result.by && { [result.by]: true }) })),
  };
  if (options.junit !== undefined) writeReport(options.junit, junitReport("goldens", results.map(testCaseOf)), report);
  const place = given ?? GOLDENS_FOLDER;
  if (results.length === 0) {
    fail("ERR_NOT_FOUND", `There is no golden in ${place}. Save one with \`papayu golden save\`.`, report);
  }
  if (options.agent !== undefined && !results.some(({ by }) => by === "agent")) {
    fail("ERR_NOT_FOUND", `No golden in ${place} holds a file to edit, so the agent was never asked.`, report);
  }
  if (context.json) printJson(report);
  else printSummary(results, failed);
  return failed === 0 ? 0 : 1;
}

/** Null if the user cancelled. */
async function testOne(context: CommandContext, file: GoldenFile, options: Options): Promise<Tested | null> {
  const golden = readGolden(file);
  if (options.agent !== undefined && golden.ok && isForAgent(golden.value)) {
    const { value } = golden;
    const agent = { command: options.agent, cwd: process.cwd(), timeoutSec: context.settings.check_timeout_sec };
    return cancellable(async (signal) => {
      const mismatch = await testWithAgent(value, { ...agent, signal });
      return signal.aborted ? null : { ...resultOf(file.path, "replay", mismatch), by: "agent" };
    });
  }

  const result = testGolden(file.path, golden);
  if (!options.update || !result.mismatch?.acceptable) return result;
  const accepted = acceptResult(file);
  if (!accepted.ok) return resultOf(file.path, "replay", plainMismatch(accepted.message));
  return { ...testGolden(file.path, readGolden(file)), by: "updated" };
}

function testCaseOf({ path: file, kind, mismatch }: GoldenResult): TestCase {
  const name = `${path.basename(path.dirname(file))}/${path.basename(file)}`;
  const test = { group: `goldens.${kind}`, name, file };
  if (!mismatch) return test;
  const details = [mismatch.reason, ...comparisonLines(mismatch)].join("\n");
  return { ...test, fault: { kind: "failure", message: mismatch.reason, details } };
}

function printSummary(results: Tested[], failed: number): void {
  const counts = {
    static: results.filter(({ kind }) => kind === "static").length,
    updated: results.filter(({ by }) => by === "updated").length,
    "by the agent": results.filter(({ by }) => by === "agent").length,
  };
  const asides = Object.entries(counts).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
  const summary = `${results.length - failed} passed, ${failed} failed`;
  printLine(
    `\n${(failed === 0 ? colors.green : colors.red)(summary)}${asides.length > 0 ? ` (${asides.join(", ")})` : ""}`,
  );
  if (results.some(({ mismatch }) => mismatch?.acceptable)) {
    printLine(colors.dim("If a new result is right, accept it with --update."));
  }
}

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
