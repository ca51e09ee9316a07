import { unifiedDiff } from "../../engine/plan/describe-changes";
import type { Problem } from "../../protocol/result";
import { finalFiles } from "../../run/preview";
import type { RunState } from "../../run/run-state";
import { differingPaths, expectationOfRun } from "../expectation";
import { type Expectation, expectationSchema } from "../golden-format";

const MAX_NAMED = 3;

const FACTS = expectationSchema.omit({ files: true, previewed: true }).keyof().options;

/** Why a golden fails. A golden that passes has none. */
export interface Mismatch {
  /** One sentence. */
  reason: string;
  /** Two texts to be shown as a diff; null where there is no result to compare. */
  comparison: { expected: string; actual: string } | null;
  /** The new result is whole, so it could be accepted in place of the old. */
  acceptable: boolean;
}

export function plainMismatch(reason: string): Mismatch {
  return { reason, comparison: null, acceptable: false };
}

export function refusedMismatch(what: string, { code, message }: Problem): Mismatch {
  return plainMismatch(`${what}: ${code}: ${message}`);
}

/** How a run's result is not the expected one: a few words on each way, and both as text. Null if it is. */
export function compareResults(
  expected: Expectation,
  expectedDiff: string,
  run: RunState,
): Omit<Mismatch, "acceptable"> | null {
  const actual = expectationOfRun(run);
  const facts = FACTS.filter((fact) => JSON.stringify(expected[fact]) !== JSON.stringify(actual[fact]));
  const paths = new Set([
    ...differingPaths(expected.files, actual.files),
    ...differingPaths(expected.previewed, actual.previewed),
  ]);
  const differences = [
    ...facts.map((fact) => `expected ${fact} "${inWords(expected[fact])}", got "${inWords(actual[fact])}"`),
    ...Array.from(paths, (path) => `${path} has other bytes`),
  ];
  if (differences.length === 0) return null;
  const failures = run.attempts.findLast((attempt) => attempt.failures.length > 0)?.failures ?? [];
  const unexpected = failures.filter(({ code }) => !expected.error_codes.includes(code)).slice(0, 5);
  const complaints = unexpected.map(({ code, message }) => `\n${code}: ${message}\n`).join("");
  // Where bytes differ each has its change too, since hashes alone explain nothing.
  const [then, now] = paths.size > 0 ? [expectedDiff, diffOf(run)] : ["", ""];
  const comparison = { expected: resultText(expected, then), actual: resultText(actual, now) + complaints };
  return { reason: `The result differs: ${listed(differences)}.`, comparison };
}

/** Expected against actual for a terminal or a report: `-` marks what was expected, and `+` what came. */
export function comparisonLines({ comparison }: Mismatch): string[] {
  if (!comparison) return [];
  const [, , , ...lines] = unifiedDiff("", comparison.expected, comparison.actual).trimEnd().split("\n");
  return ["- expected", "+ actual", "", ...lines.map((line) => (line.startsWith("@@") ? " …" : line))];
}

/** The change that a run made or previewed, as one unified diff. */
export function diffOf(run: RunState): string {
  return finalFiles(run)
    .map(({ diff }) => diff)
    .join("");
}

function resultText(result: Expectation, diff: string): string {
  const hashLines = (key: "files" | "previewed"): string[] => {
    const lines = Object.entries(result[key] ?? {}).map(([path, hash]) => `  ${path}: ${hash ?? "no file"}`);
    return lines.length > 0 ? [`${key}:`, ...lines.sort()] : [];
  };
  const changeLines = diff === "" ? [] : [`change:\n${diff.trimEnd()}`.replaceAll("\n", "\n  │")];
  const factLines = FACTS.map((fact) => `${fact}: ${inWords(result[fact])}`);
  return `${[...factLines, ...hashLines("files"), ...hashLines("previewed"), ...changeLines].join("\n")}\n`;
}

function inWords(value: Expectation[(typeof FACTS)[number]]): string {
  return (Array.isArray(value) ? value.join(", ") : String(value ?? "")) || "none";
}

/** The first few, and how many more there are. */
export function listed(items: string[]): string {
  const more = items.length - MAX_NAMED;
  return items.slice(0, MAX_NAMED).join("; ") + (more > 0 ? `; and ${more} more` : "");
}
