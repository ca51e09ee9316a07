import { expect, test } from "vitest";
import { describeRejected } from "./describe-import";

function described(reasons: string[]) {
  const rejected = reasons.map((reason, index) => ({ line: index + 1, reason }));
  return describeRejected({ imported: 0, failed: 0, skipped: 0, rejected, rejected_count: reasons.length });
}

test("a common reason is given once, and does not crowd out a rare one", () => {
  expect(described([...Array(12).fill("Not JSON."), "No path."])).toEqual([
    "Lines 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 2 more: Not JSON.",
    "Line 13: No path.",
  ]);
});

test("lines that are left out are counted", () => {
  expect(described([..."abcdefghijkl"]).slice(-2)).toEqual(["Line 10: j", "And 2 more."]);
});
