import { expect, test } from "vitest";
import { update } from "../testing/in-memory";
import { carryRevisions } from "./carry-revisions";

const lines = (text) => text.replaceAll(" ", "\n").concat("\n");

test.each([
  ["the model repeats itself", "a X c", "a X mine c", "a X c", "a X mine c"],
  ["the file has grown at the top", "a X c", "a X mine c", "new a X c", "new a X mine c"],
  ["the model changes the line above", "a X c", "a X mine c", "a Y c", "a Y mine c"],
  ["the user deleted a line", "a X c d", "a X c", "a Y c d", "a Y c"],
  ["the model has made the edit itself", "a X c", "a X mine c", "new a X mine c", null],
  ["it has made it beside a change of its own", "a X c", "a X mine c", "a Y mine c", null],
  ["the edit is one of several equal lines", "X } } z", "X } } } z", "new X } } } z", null],
])("a hand edit is carried over once when %s", (_name, proposed, edited, next, wanted) => {
  const revisions = [{ path: "f", text: lines(edited) }];
  expect(carryRevisions(revisions, update("old\n", lines(proposed)), update("old\n", lines(next)))).toEqual({
    revisions: wanted ? [{ path: "f", text: lines(wanted) }] : [],
    misfits: [],
  });
});

test("where both changed a line, the new proposal stands and the user's line is reported", () => {
  const revisions = [{ path: "f", text: lines("mine b c also") }];
  expect(carryRevisions(revisions, update("old\n", lines("X b c")), update("old\n", lines("Y b c")))).toEqual({
    revisions: [{ path: "f", text: lines("Y b c also") }],
    misfits: [{ path: "f", lines: ["- X", "+ mine"] }],
  });
});

test("an unticked hunk stays unticked, and is told from an equal change by its context", () => {
  const gap = (name) => Array.from({ length: 8 }, (_, index) => name + index).join(" ");
  const file = (top, word) => lines(`${top} ${gap("p")} ${word} ${gap("q")} ${word} ${gap("r")}`);
  const earlier = update(file("top", "old"), file("top", "new"));
  const next = update(file("top", "old"), file("TOP", "new"));
  expect(carryRevisions([{ path: "f", dropped_hunks: [1] }], earlier, next).revisions).toEqual([
    { path: "f", dropped_hunks: [2] },
  ]);
});
