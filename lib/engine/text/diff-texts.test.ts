import fc from "fast-check";
import { expect, test } from "vitest";
import { DiffBudget, diffBlocks } from "./diff-blocks";
import { diffTexts } from "./diff-texts";
import { splitLines } from "./lines";

const texts = fc.string({ unit: fc.constantFrom("a", "b", "a\n", "b\n", "c\n", "\n"), maxLength: 30 });
const linesOnly = (before, after, batch?: number) =>
  diffTexts(before, after, new DiffBudget(), batch).map(({ oldSpan, newSpan }) => {
    const [oldStart, oldEnd] = [oldSpan.start, oldSpan.end].map((at) => splitLines(before.slice(0, at)).length);
    const [newStart, newEnd] = [newSpan.start, newSpan.end].map((at) => splitLines(after.slice(0, at)).length);
    return { oldStart, oldEnd, newStart, newEnd };
  });

test("the blocks are those of the two lists of lines", () => {
  const property = fc.property(texts, texts, (before, after) => {
    const plain = diffBlocks(splitLines(before), splitLines(after));
    expect(linesOnly(before, after)).toEqual(plain);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("in batches of any size, the blocks turn one text into the other", () => {
  const property = fc.property(texts, texts, fc.integer({ min: 1, max: 8 }), (before, after, batch) => {
    const [lines, newLines] = [splitLines(before), splitLines(after)];
    let text = before;
    for (const block of linesOnly(before, after, batch).reverse()) {
      lines.splice(block.oldStart, block.oldEnd - block.oldStart, ...newLines.slice(block.newStart, block.newEnd));
    }
    for (const { oldSpan, newSpan } of diffTexts(before, after, new DiffBudget(), batch).reverse()) {
      text = text.slice(0, oldSpan.start) + after.slice(newSpan.start, newSpan.end) + text.slice(oldSpan.end);
    }
    expect([lines.join(""), text]).toEqual([after, after]);
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

test("a line added above many equal ones shows no change where a batch ends", () => {
  const same = "x\n".repeat(100);
  expect(linesOnly(`a\n${same}z\n`, `A\nB\n${same}Z\n`, 10)).toEqual([
    { oldStart: 0, oldEnd: 1, newStart: 0, newEnd: 2 },
    { oldStart: 101, oldEnd: 102, newStart: 102, newEnd: 103 },
  ]);
});

test("once the budget is spent, a far reordering is one block, and a small change is still exact", () => {
  const lines = Array.from({ length: 400 }, (_, at) => `${at}\n`);
  const [text, rotated] = [lines.join(""), [...lines.slice(200), ...lines.slice(0, 200)].join("")];
  const budget = new DiffBudget();
  expect(diffTexts(text, rotated, budget)).toHaveLength(2);
  budget.spend(3000, 1);
  expect(diffTexts(text, rotated, budget)).toHaveLength(1);
  expect(diffTexts(text, `${text.slice(2)}0\n`, budget)).toHaveLength(2);
});
