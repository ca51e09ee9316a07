const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export interface TestCase {
  group: string;
  name: string;
  file?: string;
  /** A failure is a wrong result; an error means that there was none to judge. */
  fault?: { kind: "failure" | "error"; message: string; details: string };
}

/** A JUnit report, which CI services show test by test. */
export function junitReport(suite: string, tests: TestCase[]): string {
  const countOf = (kind: string): number => tests.filter(({ fault }) => fault?.kind === kind).length;
  const errors = countOf("error") > 0 ? ` errors="${countOf("error")}"` : "";
  const counts = `tests="${tests.length}" failures="${countOf("failure")}"${errors}`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts}>`,
    `  <testsuite name="${escaped(suite)}" ${counts}>`,
    ...tests.map(testCase),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function testCase({ group, name, file, fault }: TestCase): string {
  const place = file === undefined ? "" : ` file="${escaped(file)}"`;
  const opening = `    <testcase classname="${escaped(group)}" name="${escaped(name)}"${place}`;
  if (!fault) return `${opening}/>`;
  const { kind, message, details } = fault;
  return `${opening}>\n      <${kind} message="${escaped(message)}">${escaped(details)}</${kind}>\n    </testcase>`;
}

/** XML has no way to write most control characters, or half a character. */
function escaped(text: string): string {
  return text
    .toWellFormed()
    .replace(/[^\P{Cc}\n\t]|[\uFFFE\uFFFF]/gu, "\uFFFD")
    .replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}
