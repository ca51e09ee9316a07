import { expect, test } from "vitest";
import { edit, patch, update } from "../testing/in-memory";

const BODY = "start()\nload()\ncheck()\nstore()\n";
const causeOf = (text, before, after) => edit(text, { anchor: "", before, after }).failure?.cause ?? null;

test.each([
  "// ... rest unchanged",
  "  # остальное без изменений…",
  "/* ... */",
  "{/* ...existing markup */}",
  "<!-- the rest ... -->",
  "-- ...",
  "; (... as before)",
  "' ... same",
])("%s in place of code is a placeholder", (comment) => {
  expect(causeOf(BODY, BODY, `start()\n${comment}\n`)).toBe("placeholder");
});

test.each([
  ["nothing is removed", BODY, "load()\n", "# ... and then\nload()\n"],
  ["the code is only reworded", BODY, "load()\n", "// ... and then\nload(1)\n"],
  ["it describes new code", BODY, "load()\n", "# Fetching...\nfetch_everything(url)\n"],
  ["it is not a whole line", BODY, "load()\ncheck()", "go() // ..."],
  ["code lies to the left of the match", BODY, "()\ncheck()", "// ..."],
  ["the ellipsis is in its middle", BODY, BODY, "// wait... no\n"],
  ["it is a string", BODY, BODY, "'... loading',\n"],
  ["it was there before", "# ...\na()\nb()\n", "# ...\na()\nb()\n", "# ...\n"],
  ["only comments are removed", "# a\n# b\nc()\n", "# a\n# b\n", "# ...\n"],
])("an ellipsis is no placeholder if %s", (_name, text, before, after) =>
  expect(causeOf(text, before, after)).toBeNull(),
);

test.each([
  ["like code is added elsewhere", "step1()\nstep2()\n", "step0()\nstep1()\n// ... the rest\n"],
  [
    "its ellipsis is at its end, and no new code follows",
    "start()\nload()\n",
    "begin(1)\nstart()\nreport(2)\n# as before...\n",
  ],
])("a placeholder is found though as much code is added as removed, if %s", (_name, before, after) =>
  expect(causeOf(before, before, after)).toBe("placeholder"),
);

test("bad text counts only in a file that had none", () => {
  expect([causeOf("a\n", "a", "\uFFFD"), causeOf("a\n", "a", "<<<<<<< SEARCH\nb")]).toEqual(["bad_text", "bad_text"]);
  expect(causeOf("a\n\uFFFD", "a", "\uFFFD")).toBeNull();
  expect(causeOf("a\n<<<<<<< SEARCH\n", "a", ">>>>>>> REPLACE")).toBeNull();
  expect(causeOf("a\n", "a", 'mark = "<<<<<<< SEARCH"')).toBeNull();
});

test("an edit is applied twice only if it adds more than white space, and that stands around this match", () => {
  expect(causeOf("a\nb\nc\n", "b", "a\nb\nc")).toBe("already_applied");
  expect(causeOf("a\nb\n\n", "b\n", "b\n\n")).toBeNull();
  expect(causeOf("a\nb\nc\n", "b", "b\nd")).toBeNull();
});

test("occurrence may pick above the anchor if nothing lies at or below it", () => {
  const second = { anchor: "A", before: "x", after: "y", occurrence: 2 };
  expect([edit("x x A", second).text, edit("x A x", second).text]).toEqual(["x y A", "x A y"]);
  const { failure } = edit("x\nx\nA\nx\n", second);
  expect([failure.cause, failure.fix.safe, edit("x\nx\nA\nx\n", failure.fix.edit).text]).toEqual([
    "above_anchor",
    false,
    "x\nx\nA\ny\n",
  ]);
});

test("patches and updates are judged too", () => {
  expect(patch(BODY, "@@\n start()\n-load()\n-check()\n+# ...\n").failure).toMatchObject({
    cause: "placeholder",
    edit_index: 0,
  });
  expect(patch(BODY, "@@\n start()\n+load()\n").failure.cause).toBe("already_applied");
  expect(patch(BODY, "@@\n+art()\n load()\n").code).toBeNull();
  expect(update(BODY, "start()\n# ... as before\n").failure).toMatchObject({
    code: "ERR_EDIT_SUSPICIOUS",
    cause: "placeholder",
  });
  expect(update(BODY, `${BODY}\uFFFD`).failure.cause).toBe("bad_text");
});

test("in an update, a comment does not stand for code removed far from it", () => {
  const middle = Array.from({ length: 10 }, (_, at) => `step(${at})\n`).join("");
  expect(update(middle + BODY, `# Working...\n${middle}`).code).toBeNull();
});

test("force applies the change, and warns of it", () => {
  const { text, changes } = edit("a\n", { anchor: "a", before: "a", after: "\uFFFD" }, { force: true });
  expect([text, changes[0].warnings]).toEqual(["\uFFFD\n", [expect.stringContaining("U+FFFD")]]);
});

const all = (before, after) => ({ anchor: "", before, after, replace_all: true });

test.each([
  ["a swap", [all("north", "south"), all("south", "north")]],
  [
    "a swap with an edit between",
    [all("north", "south"), { anchor: "", before: "go", after: "travel" }, all("south", "north")],
  ],
  ["a match that holds what was written", [all("1", "2"), all("step 2", "step 3")]],
  ["a swap with a name's own start", [all("run_old", "run"), all("run", "run_old")]],
  ["a match that a removal made", [all("_old", ""), all("run()", "start()")]],
])("%s takes what an earlier replace_all wrote, unless forced", (_name, edits) => {
  const text = "go north\nsouth\nstep 1, step 2\nrun_old() run()\n";
  expect(edit(text, edits).failure).toMatchObject({ cause: "chained", edit_index: edits.length - 1 });
  expect(edit(text, edits, { force: true }).changes[0].warnings).toEqual([expect.stringContaining("Overruled")]);
});

test.each([
  ["a swap through a third name", "a b", [all("a", "x"), all("b", "a"), all("x", "b")], "b a"],
  [
    "a part that was only written back",
    "getUser(User)",
    [all("getUser", "loadUser"), all("User", "Member")],
    "loadMember(Member)",
  ],
  ["a match beside what was written", "ab b", [all("a", "cc"), all("b", "d")], "ccd d"],
])("%s is not chained", (_name, text, edits, result) => expect(edit(text, edits).text).toBe(result));
