import { diffChars } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { commonLength } from "./similarity";

test("the bit-vector count agrees with jsdiff's, across word boundaries", () => {
  const text = fc.string({ unit: fc.constantFrom(..."abcя"), maxLength: 100, size: "max" });
  const property = fc.property(text, text, (a, b) => {
    const common = diffChars(a, b).filter((part) => !part.added && !part.removed);
    expect(commonLength(a, b)).toBe(common.map((part) => part.value).join("").length);
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
});
