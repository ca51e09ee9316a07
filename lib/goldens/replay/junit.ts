import path from "node:path";
import type { GoldenResult } from "./test-golden";
import { comparisonLines } from "./verdict";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** The results as a JUnit report, which CI services show test by test. */
export function junitReport(results: GoldenResult[]): string {
  const counts = `tests="${results.length}" failures="${results.filter(({ ok }) => !ok).length}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts}>`,
    `  <testsuite name="goldens" ${counts}>`,
    ...results.map(testCase),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function testCase({ path: file, kind, mismatch }: GoldenResult): string {
  const name = `${path.basename(path.dirname(file))}/${path.basename(file)}`;
  const opening = `    <testcase classname="goldens.${kind}" name="${escaped(name)}" file="${escaped(file)}"`;
  if (!mismatch) return `${opening}/>`;
  const details = escaped([mismatch.reason, ...comparisonLines(mismatch)].join("\n"));
  return `${opening}>\n      <failure message="${escaped(mismatch.reason)}">${details}</failure>\n    </testcase>`;
}

/** XML has no way to write most control characters, or half a character. */
function escaped(text: string): string {
  return text
    .toWellFormed()
    .replace(/[^\P{Cc}\n\t]|[\uFFFE\uFFFF]/gu, "\uFFFD")
    .replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}
