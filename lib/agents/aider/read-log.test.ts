import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { FILE, scene } from "../testing/scene";

test("each block of an aider chat is an edit, on the file as its commits tell", async () => {
  const { tracesOf, commit, workspace } = scene({ "a.py": FILE });
  commit();
  fs.writeFileSync(path.join(workspace.root, "a.py"), FILE.replace("* 2", "* 3"));
  const made = commit().slice(0, 7);
  const block = (before: string, after: string) => ["<<<<<<< SEARCH", before, "=======", after, ">>>>>>> REPLACE"];
  const said = (...lines: string[]) => lines.map((line) => `> ${line}  `);
  const missed = block("def tax(m): ", "def duty(m):");
  const chat = [
    "\n# aider chat started at 2026-03-01 10:00:00\n",
    ...said("Aider v0.80.0", "Main model: model-test with diff edit format"),
    "#### Triple it.  ",
    ...[
      "#### A heading",
      "> A quotation",
      "a.py",
      "```python",
      ...block("    return n * 2", "    return n * 3"),
      "```",
      "```python",
      ...missed,
      "```",
    ],
    ...said(
      "Tokens: 2.5k sent, 70 received.",
      "The LLM did not conform to the edit format.",
      "# 1 SEARCH/REPLACE block failed to match!",
    ),
    ...said(
      "## SearchReplaceNoExactMatch: This SEARCH block failed to exactly match lines in a.py",
      ...missed.map((line) => line.trimEnd()),
    ),
    "\nThat one is not needed.\n",
    ...said(`Commit ${made} Triple the price`),
  ];
  expect(await tracesOf(chat.join("\n"))).toMatchObject([
    {
      source: "aider",
      goal: "Triple it.",
      model: "model-test",
      usage: { input_tokens: 2500 },
      outcome: "applied",
      before: FILE,
      kinds: ["ambiguous"],
    },
    {
      outcome: "failed",
      agent: { version: "0.80.0" },
      usage: null,
      file_text: "rebuilt",
      before: FILE.replace("* 2", "* 3"),
      cause: expect.any(String),
    },
  ]);
});

describe("an aider chat", () => {
  const chat = (reply: string[], said: string[]) =>
    [
      "# aider chat started at 2026-03-01 10:00:00",
      "#### Go.  ",
      ...reply,
      ...said.map((line) => `> ${line}  `),
      "",
    ].join("\n");
  const block = (before: string) => ["<<<<<<< SEARCH", before, "=======", "y", ">>>>>>> REPLACE"];
  const missOf = (before: string) => [
    "## SearchReplaceNoExactMatch: This SEARCH block failed to exactly match lines in a.py",
    ...block(before),
  ];
  const twoMisses = chat(
    ["b.py", "```", ...block("w"), "```", "a.py", "```", ...block("x"), ...block("z"), "```"],
    ["# 2 SEARCH/REPLACE blocks failed to match!", "Applied edit to b.py", ...missOf("x"), ...missOf("z")],
  );

  test.for<[string, (text: string) => string]>([
    ["CR alone", (text) => text.replaceAll("\n", "\r")],
    ["spaces at its lines' ends", (text) => text.replaceAll("\n", "  \n")],
    ["a note above it", (text) => `From Monday:\n${text}`],
  ])("loses no block when it is saved with %s", async ([, saved]) => {
    const miss = { outcome: "failed", attempts: [{ failures: [{ path: "a.py" }] }] };
    expect(await scene().tracesOf(saved(twoMisses))).toMatchObject([{ outcome: "applied" }, miss, miss]);
  });

  test("that is cut inside a report guesses no outcome", async () => {
    const { read, put } = scene();
    const cut = twoMisses.slice(0, twoMisses.lastIndexOf("> ## Search"));
    expect(await read({ path: put("log", cut) })).toMatchObject({ imported: 0, unknown_rows: 1 });
  });

  test("may have whole files and unified diffs", async () => {
    const whole = chat(
      ["Here:", "", "a.py", "```python", ...FILE.trimEnd().split("\n"), "```"],
      ["Applied edit to a.py"],
    );
    const hunks = ["@@ ... @@", "-def fee(n):", "+def duty(n):", "@@ ... @@", "-def price(n):", "+def price(n:"];
    const missed = ["a.py does not contain lines that match the diff you provided!", "```", "def fee(n):", "```"];
    const diff = chat(
      ["```diff", "--- a.py", "+++ a.py", ...hunks, "```"],
      ["The LLM did not conform to the edit format.", "UnifiedDiffNoMatch: hunk failed to apply!", "", ...missed],
    );
    expect(await scene().tracesOf(whole + diff.slice(diff.indexOf("####")))).toMatchObject([
      { outcome: "applied", after: FILE },
      { error_code: "ERR_EDIT_BEFORE_NOT_FOUND", before: FILE, cause: expect.any(String) },
      { outcome: "applied", kinds: ["syntax"] },
    ]);
  });
});

describe.each([
  [
    "older",
    (file: string) => [`Allow creation of new file ${file}? yes`],
    (file: string) => [`Allow edits to ${file} which was not previously added to chat? y`],
  ],
  [
    "newer",
    (file: string) => [file, "Create new file? (Y)es/(N)o [Yes]: y"],
    (file: string) => [file, "Allow edits to file that has not been added to the chat? (Y)es/(N)o [Yes]: y"],
  ],
])("the questions of an %s aider", (_, askToCreate, askToAdd) => {
  const block = (before: string) => [
    "<<<<<<< SEARCH",
    ...(before ? [before] : []),
    "=======",
    "total = 2",
    ">>>>>>> REPLACE",
  ];
  const edit = (file: string, before: string) => [file, "```python", ...block(before), "```", ""];
  const said = (...lines: string[]) => [...lines.map((line) => `> ${line}  `), ""];
  const missIn = (file: string) => [
    "The LLM did not conform to the edit format.",
    "# 1 SEARCH/REPLACE block failed to match!",
    `## SearchReplaceNoExactMatch: This SEARCH block failed to exactly match lines in ${file}`,
    ...block("total = 1"),
  ];
  const tracesOf = (...lines: string[]) =>
    scene().tracesOf(["# aider chat started at 2026-03-01 10:00:00", "", "#### Double it.  ", "", ...lines].join("\n"));

  test("tell that a miss met a new, empty file, and so did its retry", async () => {
    const first = [...edit("a.py", "total = 1"), ...said(...askToCreate("a.py"), ...missIn("a.py"))];
    const traces = await tracesOf(...first, ...edit("a.py", "total = 1"), ...said(...missIn("a.py")));
    const error_message = "The file is empty; to fill it, leave the SEARCH text empty.";
    expect(traces).toMatchObject([1, 2].map(() => ({ cause: "absent", error_message })));
  });

  test("tell the whole text of a file that an edit made", async () => {
    const made = [...edit("a.py", ""), ...said(...askToCreate("a.py"), "Applied edit to a.py")];
    expect(await tracesOf(...made, ...edit("a.py", "total = 1"), ...said(...missIn("a.py")))).toMatchObject([
      { outcome: "applied", after: "total = 2\n" },
      { file_text: "rebuilt", before: "total = 2\n" },
    ]);
  });

  test("tell what a later block with no SEARCH text adds to", async () => {
    const made = [...edit("a.py", ""), ...said(...askToCreate("a.py"), "Applied edit to a.py")];
    const [, added] = await tracesOf(...made, ...edit("a.py", ""), ...said("Applied edit to a.py"));
    expect(added).toMatchObject({ outcome: "applied", before: "total = 2\n", after: "total = 2\ntotal = 2\n" });
  });

  test("tell that the model had not been given the file, until it was added", async () => {
    const first = [...edit("a.py", "total = 1"), ...said(...askToAdd("a.py"), ...missIn("a.py"))];
    const traces = await tracesOf(...first, ...edit("a.py", "total = 1"), ...said(...missIn("a.py")));
    expect(traces.map(({ cause }) => cause)).toEqual(["not_read", null]);
  });

  test("tell of edits that the user turned down, alone or beside a miss", async () => {
    const declined = [...askToAdd("b.py").map((line) => line.replace(/y$/, "n")), "Skipping edits to b.py"];
    const traces = await tracesOf(
      ...[...edit("b.py", "count = 1"), ...said(...declined)],
      ...[...edit("b.py", "count = 1"), ...edit("a.py", "total = 1"), ...said(...declined, ...missIn("a.py"))],
      ...["b.py", "```", "count = 2", "```", "", ...said(...declined)],
    );
    expect(traces.map(({ outcome }) => outcome)).toEqual(["discarded", "discarded", "failed", "discarded"]);
  });
});
