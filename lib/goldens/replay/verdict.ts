import { unifiedDiff } from "../../engine/plan/describe-changes";
import type { Problem } from "../../protocol/result";
import { finalFiles } from "../../run/preview";
import type { RunState } from "../../run/run-state";
import { differingPaths } from "../expectation";
import type { Expectation } from "../golden-format";

const FACTS = [
  "outcome",
  "error_code",
  "error_codes",
  "causes",
  "recovered_by",
  "protocol_attempts",
  "repair_injected_sha256",
] as const;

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

/** A few words on each way in which a result is not the expected one. */
export function differencesBetween(expected: Expectation, actual: Expectation): string[] {
  const facts = FACTS.filter((fact) => JSON.stringify(expected[fact]) !== JSON.stringify(actual[fact]));
  return [
    ...facts.map((fact) => `expected ${fact} "${inWords(expected[fact])}", got "${inWords(actual[fact])}"`),
    ...pathsWithOtherBytes(expected, actual).map((path) => `${path} has other bytes`),
  ];
}

/** The two results as text. Where bytes differ each has its change too, since hashes alone explain nothing. */
export function compareResults(
  expected: Expectation,
  expectedDiff: string,
  actual: Expectation,
  run: RunState,
): NonNullable<Mismatch["comparison"]> {
  const showsChange = pathsWithOtherBytes(expected, actual).length > 0;
  const failures = run.attempts.findLast((attempt) => attempt.failures.length > 0)?.failures ?? [];
  const unexpected = failures.filter(({ code }) => !expected.error_codes.includes(code)).slice(0, 5);
  return {
    expected: resultText(expected, showsChange ? expectedDiff : ""),
    actual:
      resultText(actual, showsChange ? diffOf(run) : "") +
      unexpected.map(({ code, message }) => `\n${code}: ${message}\n`).join(""),
  };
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

function pathsWithOtherBytes(expected: Expectation, actual: Expectation): string[] {
  const inPreview = differingPaths(expected.previewed, actual.previewed);
  return [...new Set([...differingPaths(expected.files, actual.files), ...inPreview])];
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
