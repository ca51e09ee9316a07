import fs from "node:fs";
import { editAction, editReply, replyOf } from "../lib/run/testing/replies";
import { RETRY, RETRY_PATH, raiseTries } from "./support/retry-file";
import {
  applyPreview,
  button,
  expectInTheClear,
  lastStep,
  pasteReadyReply,
  press,
  preview,
  say,
  test,
  traceOf,
} from "./support/session";
import { expect } from "./support/test";

test("unticking and editing by hand change the draft, and a CRLF file keeps its bytes", async ({ page, startApp }) => {
  const lines = Array.from({ length: 40 }, (_, index) => `строка ${index + 1};`);
  // Monaco would answer so many no-break spaces with a banner over the diff.
  lines[10] = "и\u00A0".repeat(1100);
  // One line ends differently from the rest, which Monaco would level.
  const original = `\uFEFF${lines.join("\r\n")}\r\n`.replace("строка 20;\r\n", "строка 20;\n");
  const app = await startApp({ files: { "notes.txt": original, "old.txt": "old\n" } });
  await page.goto(app.link());
  const edits = [
    editAction("notes.txt", original, "строка 3;", "third;"),
    editAction("notes.txt", original, "строка 35;", "thirty-fifth;"),
  ];
  await pasteReadyReply(page, replyOf([...edits, { kind: "DELETE_FILE", path: "old.txt" }]));

  const newText = preview(page).getByRole("region", { name: "notes.txt" }).locator(".editor.modified");
  await expect(newText).toContainText("thirty-fifth;");
  await page.getByRole("checkbox", { name: "Hunk 2, line 35" }).uncheck();
  await page.getByRole("checkbox", { name: "Include old.txt" }).uncheck();
  await expect(newText).not.toContainText("thirty-fifth;");
  await expect(preview(page)).toContainText("Preview of 1 file");
  // The preview still offers what was left out.
  await expect(page.getByRole("checkbox", { name: "Include old.txt" })).not.toBeChecked();
  await page.getByRole("checkbox", { name: "Hunk 2, line 35" }).check();
  await expect(newText).toContainText("thirty-fifth;");
  await page.getByRole("checkbox", { name: "Hunk 2, line 35" }).uncheck();

  await page.getByRole("radio", { name: "Inline" }).click();
  await expect(newText.locator(".line-delete").first()).toBeVisible();
  // This puts the cursor on the first changed line.
  await press(page, "Edit the result");
  await expect(page.getByRole("textbox", { name: "notes.txt, after" })).toBeFocused();
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await page.keyboard.type(" by hand;");
  await page.keyboard.press("Escape");
  await expect(button(page, "Edit the result")).toBeFocused();
  await press(page, "Drop my edits");
  await expect(newText).not.toContainText(/by\shand;/);
  await page.reload();
  await press(page, "Bring my edits back");
  await expect(newText).toContainText(/by\shand;/);
  await expect(button(page, "Apply")).toBeEnabled();
  await expect(newText).toContainText(/by\shand;/);
  await expect(newText.locator(".line-insert").first()).toBeAttached();
  await expect(preview(page)).not.toContainText("invisible unicode");
  expect(app.read("notes.txt")).toBe(original);

  await applyPreview(page);
  expect(app.read("notes.txt")).toBe(original.replace("строка 3;", "third;\r\n     by hand;"));
  expect(app.read("old.txt")).toBe("old\n");
});

test("two tabs that type in one file lose nothing unasked", async ({ page, context, startApp }) => {
  const app = await startApp({ files: { "a.txt": "old\n" } });
  await page.goto(app.link());
  await pasteReadyReply(page, editReply("a.txt", "old\n", "old", "new"));
  await expect(button(page, "Apply")).toBeEnabled();
  const other = await context.newPage();
  await other.goto(page.url());
  const type = async (tab, text: string) => {
    await press(tab, "Edit the result");
    await tab.keyboard.press("Control+Home");
    await tab.keyboard.insertText(text);
    await tab.keyboard.press("Escape");
  };
  /** The other tab stores its typing while this one's is held back. */
  const clash = async (mine: string, theirs: string) => {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    await page.route(page.url(), (route) => released.then(() => route.continue()), { times: 1 });
    await type(page, mine);
    await type(other, theirs);
    await expect(button(other, "Apply")).toBeEnabled();
    release();
    await expect(preview(page)).toContainText("Another tab has changed a.txt");
    await expect(preview(page).locator(".editor.modified")).toContainText(mine);
  };

  await clash("lost_", "theirs_");
  await press(page, "Take theirs");
  await expect(preview(page).locator(".editor.modified")).toContainText("theirs_new");
  await clash("mine_", "later_");
  await press(page, "Keep mine");
  await applyPreview(page);
  expect(app.read("a.txt")).toBe("mine_theirs_new\n");
});

test("typing that came too late for its proposal outlasts choices on the next", async ({ page, context, startApp }) => {
  const app = await startApp({ files: { "a.txt": "old\n", "b.txt": "old\n" } });
  await page.goto(app.link());
  await pasteReadyReply(page, editReply("a.txt", "old\n", "old", "new"));
  await expect(button(page, "Apply")).toBeEnabled();
  const other = await context.newPage();
  await other.goto(page.url());
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(page.url(), (route) => released.then(() => route.continue()), { times: 1 });
  await press(page, "Edit the result");
  await page.keyboard.insertText("mine_");
  await pasteReadyReply(other, editReply("b.txt", "old\n", "old", "newer"));
  await expect(preview(page)).toContainText("Preview of 2 files");
  release();

  await page.getByRole("checkbox", { name: "Include b.txt" }).uncheck();
  await applyPreview(page);
  await page.reload();
  await press(page, "Copy your version");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("mine_new\n");
  await press(page, "Dismiss");
  await expect(button(page, "Copy your version")).toBeHidden();
});

test("a change of 150 files opens only a few editors, and is applied whole", async ({ page, startApp }) => {
  const app = await startApp();
  await page.goto(app.link());
  const actions = Array.from({ length: 150 }, (_, index) => ({
    kind: "CREATE_FILE",
    path: `many/${index}.txt`,
    content: `file ${index}\n`.repeat(index === 0 ? 100 : 1),
  }));
  await pasteReadyReply(page, replyOf(actions));
  await expect(preview(page).locator(".monaco-diff-editor")).toHaveCount(6);
  // Only a diff that goes on beyond its box has a scroll bar, and it needs no mouse to show.
  await page.mouse.move(0, 0);
  const bars = preview(page).locator(".editor.modified .scrollbar.vertical");
  await expect(bars.first()).toHaveCSS("opacity", "1");
  await expect(bars.last()).toHaveCSS("opacity", "0");
  await expect(preview(page)).toContainText("Preview of 150 files+249");
  await press(page, "Go to a file");
  await page.getByRole("dialog").getByRole("link", { name: "many/149.txt" }).click();
  await expectInTheClear(preview(page).getByRole("button", { name: "many/149.txt" }));
  await expect(preview(page).locator(".editor.modified").last()).toContainText(/file\s149/);
  await applyPreview(page);
  expect(fs.readdirSync(app.path("many"))).toHaveLength(150);
});

test("choices outlast a file that changes before Apply, and a message", async ({ page, model, openWithModel }) => {
  const source = "call(\n  first,\n  second,\n);\nconst last = 1;\n";
  const app = await openWithModel({ files: { "a.ts": source, "b.ts": "b;\n" } });
  const other = editAction("b.ts", "b;\n", "b;", "B;");
  const proposal = (base: string, line: string) =>
    replyOf([editAction("a.ts", base, ");\n", `);\n${line}\n`), other], "Adds a line, and shouts in b.");
  model.reply(proposal(source, "added();"));
  await say(page, "apply: change a.ts and b.ts");
  const includeOther = page.getByRole("checkbox", { name: "Include b.ts" });
  await includeOther.uncheck();
  await expect(button(page, "Apply")).toBeEnabled();

  const grown = `// one\n// two\n${source}`;
  app.write("a.ts", grown);
  await press(page, "Apply");
  await expect(lastStep(page)).toContainText("repaired");
  await expect(preview(page)).toContainText("Preview of 1 file");

  await press(page, "Edit the result");
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await page.keyboard.type("mine(;");
  await expect(preview(page)).toContainText(/This change breaks a file.*a\.ts no longer parses/);
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  await page.keyboard.type(";");
  await expect(preview(page)).not.toContainText("no longer parses");
  const typed = grown.replace(");\n", ");\nadded();\nmine;\n");
  // The first reply is against the disk, as if the model had not seen the draft.
  model.reply(editReply("a.ts", grown, ");\n", ");\nrenamed();\n"), editReply("a.ts", typed, "added", "renamed"));
  await say(page, "apply: call it renamed");
  await expect(lastStep(page)).toContainText("ERR_EDIT_BASE_MISMATCH");
  await applyPreview(page);
  expect([app.read("a.ts"), app.read("b.ts")]).toEqual([typed.replace("added", "renamed"), "b;\n"]);
});

test("Apply waits for the diffs, and the newest editor can go before the others are whole", async ({
  page,
  startApp,
}) => {
  const names = ["a.txt", "b.txt", "c.txt"];
  const app = await startApp({ files: Object.fromEntries(names.map((name) => [name, "old\n"])) });
  // Monaco builds its widgets when the browser is idle, which here is when the test says so.
  await page.addInitScript(() => {
    const waiting = new Map();
    let last = 0;
    window.requestIdleCallback = (work) => waiting.set(++last, work) && last;
    window.cancelIdleCallback = (id) => waiting.delete(id);
    window.addEventListener("idle", () => {
      for (const [id, work] of waiting) if (waiting.delete(id)) work({ didTimeout: false, timeRemaining: () => 50 });
    });
  });
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/editor.worker.js", (route) => released.then(() => route.continue()));
  // The last file's editor is made last.
  await page.route("**/file?*path=c.txt", (route) => released.then(() => route.continue()));
  await page.goto(app.link());
  await pasteReadyReply(page, replyOf(names.map((name) => editAction(name, "old\n", "old", "new"))));
  await expect(preview(page).getByText("Comparing…")).toHaveCount(2);
  await expect(button(page, "Apply")).toBeDisabled();
  release();
  await expect(button(page, "Apply")).toBeEnabled();

  await page.getByRole("checkbox", { name: "Include c.txt" }).uncheck();
  await page.evaluate(() => window.dispatchEvent(new Event("idle")));
  await applyPreview(page);
  expect(names.map((name) => app.read(name))).toEqual(["new\n", "new\n", "old\n"]);
});

// It speaks, then waits for the test's word, so that its output can be seen while it still runs.
const CHECK = `import fs from "node:fs";
console.log("checking the limit");
while (!fs.existsSync("go-on")) await new Promise((resolve) => setTimeout(resolve, 20));
if (/MAX_TRIES = \\d\\d/.test(fs.readFileSync("src/retry.ts", "utf8"))) {
  console.log("\\u001b[31mtoo many tries\\u001b[0m");
  process.exit(1);
}
`;

test("a check is chosen beside Apply; when it fails, the change is rolled back and the draft is kept", async ({
  page,
  model,
  openWithModel,
}) => {
  const manifest = JSON.stringify({ scripts: { test: "node check.mjs" } });
  const app = await openWithModel({ files: { [RETRY_PATH]: RETRY, "package.json": manifest, "check.mjs": CHECK } });
  model.reply(
    raiseTries(RETRY, 50),
    raiseTries(RETRY, 20),
    editReply("check.mjs", CHECK, "checking the limit", "checking"),
  );
  await say(page, "apply: raise the tries in src/retry.ts");

  await expect(preview(page)).toContainText("No check will run");
  await press(page, "Use npm test");
  await expect(preview(page)).toContainText("Then runs npm test");
  await press(page, "Change the check…");
  await page.getByLabel("Check command").fill("node check.mjs");
  await page.getByLabel("Check command").press("Enter");
  await expect(preview(page)).toContainText("Then runs node check.mjs");

  await press(page, "Apply");
  const output = lastStep(page).getByRole("region", { name: "Check output" });
  await expect(output).toHaveText("checking the limit");
  expect(app.read(RETRY_PATH)).toContain("= 50");
  await press(page, "Cancel");
  await expect(lastStep(page)).toContainText("That says nothing against the change.");
  await expect(button(page, "Repair with this output")).toHaveCount(0);
  await press(page, "Apply");
  await expect(output).toHaveText("checking the limit");
  app.write("go-on", "");
  await expect(lastStep(page)).toContainText("The check exited with 1, so the change was rolled back.");
  await expect(output).toHaveText("checking the limit too many tries");
  expect(app.read(RETRY_PATH)).toBe(RETRY);
  expect(await traceOf(app, lastStep(page))).toMatchObject({ outcome: "rolled_back", error_code: "ERR_CHECK_FAILED" });

  await press(page, "Run the check without my change");
  await expect(lastStep(page)).toContainText("The check passes without your change");
  await press(page, "Repair with this output");
  await expect(page.getByRole("radio", { name: "Last turn" })).toBeVisible();
  await press(page, "Apply");
  expect(model.requests[1]?.prompt).toContain("too many tries");
  await press(page, "Apply without the check");
  await expect(lastStep(page)).toContainText("Applied to 1 file.");
  expect(app.read(RETRY_PATH)).toBe(RETRY.replace("= 3", "= 20"));

  await say(page, "apply: shorten the message in check.mjs");
  await expect(preview(page)).toContainText("This change alters what the check runs");
});
