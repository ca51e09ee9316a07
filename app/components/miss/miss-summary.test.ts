import { expect, test } from "vitest";
import type { LineRange } from "@/lib/engine/failure";
import type { Action } from "@/lib/protocol/reply";
import type { TraceFailure } from "@/lib/traces/trace-format";
import { whatWasShown } from "./miss-summary";

const fileText = "one\r\ntwo\r\nthree\r\nfour\r\nfive\r\n";
const edits = [
  { anchor: "one", before: "one", after: "new\nnewer\nONE" },
  { anchor: "four", before: "fuor", after: "4" },
];
const actions: Action[] = [{ kind: "EDIT_FILE", path: "a.txt", edits }];
const range = (start: number, end: number) => ({ start, end });

function sentenceFor(shown: LineRange[] | null, fields: Partial<TraceFailure> = {}) {
  const failure = { code: "", cause: "differs", message: "", path: "a.txt", action_index: 0, edit_index: 0, ...fields };
  return whatWasShown({ fileText, actions, failure, shown })?.sentence;
}

test("says whether the prompt held the lines concerned", () => {
  const lines = range(3, 4);
  expect(sentenceFor([range(1, 5)], { lines })).toBe("The model was shown the whole file.");
  expect(sentenceFor([range(2, 4)], { lines })).toBe("The model was shown these lines.");
  expect(sentenceFor([range(1, 2)], { lines })).toBe("The model was never shown these lines, only lines 1 to 2.");
  expect(sentenceFor([range(3, 3)], { lines })).toBe("The model was never shown some of these lines, only line 3.");
  expect(sentenceFor([], { lines })).toBe("The model was never shown this file.");
  expect(sentenceFor([range(1, 2)])).toBe("The model was shown only lines 1 to 2.");
});

test("allows for the lines that earlier edits added", () => {
  expect(sentenceFor([range(4, 4)], { edit_index: 1, lines: range(6, 6) })).toBe("The model was shown these lines.");
});

test("says nothing where the prompt is unknown, or held another version of the file", () => {
  expect(sentenceFor(null)).toBeUndefined();
  expect(sentenceFor([range(1, 5)], { cause: "stale" })).toBeUndefined();
});
