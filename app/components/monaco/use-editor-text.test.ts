import { expect, test } from "vitest";
import { ordinaryInvisibles } from "./use-editor-text";

test("a text's usual spaces are ordinary, but not a stray one, nor characters that can hide a payload", () => {
  const text = `${"в\u00A0доме\u3000".repeat(600)}a\u202Fb${"\u200B\u{E0041}\uFE01".repeat(600)}`;
  expect(ordinaryInvisibles(text)).toEqual({ "\u00A0": true, "\u3000": true });
  expect(ordinaryInvisibles("const a\u00A0= 1;")).toEqual({});
});
