import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ERROR_CODES } from "../../protocol/error-codes";
import { explainValue } from "../../query/explain-value";
import { CAUSES } from "./causes";

const readDoc = (name) => readFileSync(new URL(`../../../docs/${name}`, import.meta.url), "utf8");

test("docs/error-codes.md has exactly the codes and causes of the two tables", () => {
  const rows = [...Object.entries(ERROR_CODES), ...Object.entries(CAUSES)].map(
    ([name, texts]) => `| \`${name}\` | ${[texts].flat().join(" | ")} |`,
  );
  expect(readDoc("error-codes.md").match(/^\| `.*$/gm)).toEqual(rows);
});

test("docs/protocol.md names every cause, and no code that does not exist", () => {
  const page = readDoc("protocol.md");
  expect(Object.keys(CAUSES).filter((cause) => !page.includes(`\`${cause}\``))).toEqual([]);
  expect(page.match(/ERR_\w+/g).filter((code) => !(code in ERROR_CODES))).toEqual([]);
});

test("a foreign cause stands for itself", () => {
  expect(["stale", "constructor"].map((cause) => explainValue("cause", cause))).toEqual([CAUSES.stale, "constructor"]);
});
