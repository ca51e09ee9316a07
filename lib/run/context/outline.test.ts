import { expect, test } from "vitest";
import { outlineOf } from "./outline";

test("a `#` line is a heading only in Markdown, and lines that are shown are not listed again", () => {
  const lines = ["# Totals", "", "def total(cart):", "    pass", "def tax(cart):"];
  expect(outlineOf("a.py", lines, "", 100)).toEqual(["3: def total(cart):", "5: def tax(cart):"]);
  expect(outlineOf("a.py", lines, "", 100, [{ start: 1, end: 4 }])).toEqual(["5: def tax(cart):"]);
  expect(outlineOf("a.md", lines, "", 100)).toEqual(["1: # Totals"]);
});

test("in little room, the method that a request is about stays with its class, and variables go", () => {
  const methods = Array.from(
    { length: 200 },
    (_, n) => `    def ${n === 137 ? "add_coupon" : `step${n}`}(self, value):`,
  );
  const outline = outlineOf(
    "a.py",
    ["LIMIT_OF_ITEMS_IN_A_CART = 3", "class Cart(Base):", ...methods],
    "a coupon counts twice",
    70,
  );
  expect(outline).toEqual(expect.arrayContaining(["2: class Cart", "140:     def add_coupon"]));
  expect(outline.join("\n")).not.toContain("LIMIT");
  expect(outline.join("\n").length).toBeLessThanOrEqual(70);
});
