import { sha256 } from "../lib/protocol/sha256";
import { editAction, planReply, replyOf } from "../lib/run/testing/replies";
import { RETRY, RETRY_PATH, raiseTries } from "./support/retry-file";
import {
  applyPreview,
  button,
  everythingIn,
  expectInTheClear,
  lastStep,
  MODEL_KEY,
  messageBox,
  press,
  preview,
  say,
  test,
  traceOf,
} from "./support/session";
import { expect, expectAccessible, SERVER_DOWN } from "./support/test";

const RAISED = RETRY.replace("= 3", "= 5");
const never = () => new Promise<string>(() => {});
/** Monaco fetches its icons last, and a server that stops meanwhile would cut them off. */
const loadEditorFont = (page) => page.evaluate(async () => void (await document.fonts.load("16px codicon")));

function sourceOf(name: string, kilobytes: number) {
  let text = "";
  for (let number = 0; text.length < kilobytes * 1000; number++) {
    text += `export function ${name}${number}(value: number): number {\n  return value * ${number} + 1;\n}\n\n`;
  }
  return text;
}

test("plan, OK, preview and Apply change three large files; Undo and Redo take it back and forth", async ({
  page,
  model,
  openWithModel,
}) => {
  const files = {
    "src/a.ts": sourceOf("alpha", 30),
    "src/b.ts": sourceOf("beta", 60),
    "src/ç d.ts": sourceOf("gamma", 90),
  };
  const changed = (text: string) => text.replace("value * 300 + 1", "value * 300 - 1");
  const expectOnDisk = (change: (text: string) => string) => {
    for (const [path, text] of Object.entries(files)) expect(app.read(path)).toBe(change(text));
  };
  const app = await openWithModel({ files: { ...files, ".env": "TOKEN=hunter2-secret", "dist/out.js": "built();\n" } });
  await expect(page.getByText("No sessions in this folder yet")).toBeVisible();

  await press(page, "Add files");
  const search = page.getByRole("combobox");
  for (const typed of ["ç", "dist/out.js", ".env"]) {
    await search.fill(typed);
    await search.press("Enter");
    await expect(page.getByRole("list", { name: "Added files" })).toContainText(typed);
  }
  await expectAccessible(page);
  await search.press("Escape");

  const actions = Object.entries(files).map(([path, text]) =>
    editAction(path, text, "value * 300 + 1", "value * 300 - 1"),
  );
  const memory_patch = { project: { package_manager: "pnpm" } };
  model.reply(
    planReply("Flip the sign in `alpha300`."),
    JSON.stringify({ actions, summary: "Flipped.", memory_patch }),
  );
  await messageBox(page).fill("fix the sign in src/a.ts");
  await messageBox(page).press("End");
  await messageBox(page).press("Shift+Enter");
  await page.keyboard.type("and src/b.ts");
  await page.keyboard.press("Enter");

  await expect(lastStep(page)).toContainText("Flip the sign in alpha300.");
  await page.getByRole("button", { name: /sent in part.*not sent/ }).click();
  await expect(page.getByRole("list", { name: "Cut or withheld" })).toContainText(
    /src\/ç d\.ts was sent in part.*\.env was not sent: it is protected/,
  );
  expect(model.requests[0]?.prompt).toContain(`FILE[src/a.ts] (sha256=${sha256(files["src/a.ts"])})`);
  expect(model.requests[0]?.prompt).toContain("built();");
  expect(model.requests[0]?.prompt).not.toContain("hunter2");
  expect(await traceOf(app, lastStep(page))).toMatchObject({
    outcome: "planned",
    goal: "fix the sign in src/a.ts\nand src/b.ts",
  });

  await press(page, "OK");
  for (const [path, text] of Object.entries(files)) {
    const file = preview(page).getByRole("region", { name: path });
    await expect(file.locator(".editor.modified")).toContainText(/value\s\*\s300\s-\s1/);
    await expect(file).toContainText(`${text.length.toLocaleString("en")} → ${text.length.toLocaleString("en")} bytes`);
  }
  expectOnDisk((text) => text);
  await expectAccessible(page);

  await applyPreview(page);
  expectOnDisk(changed);
  const trace = await traceOf(app, lastStep(page));
  expect(trace).toMatchObject({ outcome: "applied", model: "stand-in", protocol_attempts: ["v3"], error_codes: [] });
  expect(app.log).toContain(`[${trace.trace_id}] APPLY_SUCCESS`);
  await expect(page.locator(".monaco-editor")).toHaveCount(0);

  await press(page, "Remember");
  await expect(page.getByText("Stored in the project's memory")).toBeVisible();
  expect(JSON.parse(app.read(".papa-yu/project.json")).project.package_manager).toBe("pnpm");

  await press(page, "Undo");
  await expect(lastStep(page)).toContainText("Undone.");
  expectOnDisk((text) => text);
  await press(page, "Redo…");
  await expect(page.getByRole("dialog")).toContainText(/fix the sign.*src\/b\.ts.*my projé/s);
  await press(page, "Redo this change");
  await expect(lastStep(page)).toContainText("Applied to 3 files.");
  expectOnDisk(changed);

  // Another process's work shows up by itself.
  expect((await app.cli(["undo"])).code).toBe(0);
  await expect(lastStep(page)).toContainText("Undone.");

  expect(model.requests[0]?.headers.authorization).toBe(`Bearer ${MODEL_KEY}`);
  const served = await (await app.fetch(new URL(page.url()).pathname)).text();
  const kept = everythingIn(app.path(".papa-yu")) + everythingIn(app.home);
  expect((served + (await page.content()) + kept + app.log).includes(MODEL_KEY)).toBe(false);
});

test("a second click on Apply writes nothing, and neither does an old tab", async ({
  page,
  context,
  model,
  openWithModel,
}) => {
  const app = await openWithModel();
  model.reply(raiseTries(), raiseTries(RETRY, 7));
  await page.getByLabel("Skip the plan").check();
  await say(page, "raise the tries in src/retry.ts");
  await expect(button(page, "Apply")).toBeEnabled();

  // A tab that hears no news, like one on a laptop that slept.
  const oldTab = await context.newPage();
  await oldTab.route("**/events", () => {});
  await oldTab.goto(page.url());
  await expect(button(oldTab, "Apply")).toBeEnabled();

  await say(page, "make it 7 instead");
  await expect(preview(page).locator(".editor.modified")).toContainText(/=\s7/);
  await press(oldTab, "Apply");
  await expect(preview(oldTab).getByText("The session has moved on")).toBeVisible();
  expect(app.read(RETRY_PATH)).toBe(RETRY);

  await oldTab.reload();
  await expect(preview(oldTab).locator(".editor.modified")).toContainText(/=\s7/);
  await button(page, "Apply").dblclick();
  await expect(lastStep(page)).toContainText("Applied to 1 file.");
  expect(app.read(RETRY_PATH)).toBe(RETRY.replace("= 3", "= 7"));

  // With the file as it was, only the spent preview stands between the same Apply and a second write.
  app.write(RETRY_PATH, RETRY);
  await press(oldTab, "Apply");
  await expect(preview(oldTab).getByText("The session has moved on")).toBeVisible();
  expect(app.read(RETRY_PATH)).toBe(RETRY);
  expect(app.log.match(/APPLY_SUCCESS/g)).toHaveLength(1);
});

test("a call can be cancelled, a killed one ends as interrupted, and a preview outlasts a restart", async ({
  page,
  model,
  openWithModel,
  allowConsoleError,
}) => {
  allowConsoleError(SERVER_DOWN);
  const app = await openWithModel();
  model.reply(never, { status: 401 }, raiseTries("stale"), never, raiseTries());

  // So low that a step does not fit.
  await page.setViewportSize({ width: 1024, height: 360 });
  await say(page, "fix the retry count in src/retry.ts");
  await expect(page.getByRole("list", { name: "Events" })).toContainText("LLM_REQUEST_SENT");
  await expect.poll(() => model.requests.length).toBe(1);
  await expectInTheClear(button(page, "Cancel"));
  await press(page, "Cancel");
  await expect(lastStep(page)).toContainText("Discarded. Nothing was written.");

  await say(page, "apply: fix the retry count in src/retry.ts");
  await expect(lastStep(page)).toContainText(/The model call failed.*ERR_LLM_AUTH/);
  await expect(page.getByRole("link", { name: "Model settings" })).toHaveAttribute("href", "/settings#model");
  await expectInTheClear(button(page, "Try again"));
  await page.setViewportSize({ width: 1440, height: 900 });
  await press(page, "Try again");
  await expect.poll(() => model.requests.length).toBe(4);
  await app.restart({ signal: "SIGKILL" });
  await expect(lastStep(page)).toContainText("Interrupted");
  await expect(lastStep(page), "the summary of the refused reply").not.toContainText("Change it.");
  expect((await traceOf(app, lastStep(page))).outcome).toBe("interrupted");

  await press(page, "Try again");
  // Monaco has fetched its worker and its language by the time that it paints the diff.
  await expect(preview(page).locator(".line-insert").first()).toBeAttached();
  await loadEditorFont(page);
  await app.stop();
  await expect(page.getByText("The server does not answer")).toBeVisible();
  await messageBox(page).fill("a thought worth keeping");
  await messageBox(page).press("Enter");
  await expect(page.getByText("server did not answer.")).toBeVisible();

  await app.restart();
  await expect(page.getByText("The server does not answer")).toBeHidden();
  await page.reload();
  await expect(messageBox(page)).toHaveValue("a thought worth keeping");
  await applyPreview(page);
  expect(app.read(RETRY_PATH)).toBe(RAISED);
});

test("a file that was cut is sent whole at a click", async ({ page, model, openWithModel }) => {
  const text = sourceOf("alpha", 150);
  await openWithModel({ files: { "src/a.ts": text } });
  model.reply(planReply("A guess."), planReply("Flip the sign."));
  await say(page, "fix the sign in src/a.ts");
  await expect(lastStep(page)).toContainText("1 file sent in part");
  await page.getByRole("button", { name: /^Ask again with whole files/ }).click();
  await expect(lastStep(page)).toContainText("Flip the sign.");
  await expect(lastStep(page)).not.toContainText("sent in part");
  expect(model.requests.map(({ prompt }) => prompt.includes(text))).toEqual([false, true]);
});

test("after a kill during the check, the step says what became of the files", async ({
  page,
  model,
  openWithModel,
  allowConsoleError,
}) => {
  allowConsoleError(SERVER_DOWN);
  const app = await openWithModel({ env: { PAPAYU_CHECK_COMMAND: "test -e seen || { touch seen; sleep 600; }" } });
  model.reply(raiseTries());
  await say(page, "apply: fix the retry count in src/retry.ts");
  await press(page, "Apply");
  await expect(() => app.read("seen")).toPass();
  expect(app.read(RETRY_PATH)).toBe(RAISED);
  await loadEditorFont(page);
  await app.restart({ signal: "SIGKILL" });
  await expect(lastStep(page)).toContainText(/Interrupted while writing or checking.*rolled back/);
  expect(app.read(RETRY_PATH)).toBe(RETRY);

  await applyPreview(page);
  expect(app.read(RETRY_PATH)).toBe(RAISED);
});

test("markup in a file, a goal and a reply shows as text", async ({ page, model, openWithModel }) => {
  const markup = (name: string) => `<img src=x onerror="window.ran='${name}'">`;
  const app = await openWithModel({ files: { "page.html": `${markup("file")}\n` } });
  const path = "<b>bold.html";
  model.reply(
    replyOf(
      [
        editAction("page.html", `${markup("file")}\n`, "src=x", "src=y"),
        { kind: "CREATE_FILE", path, content: "new\n" },
      ],
      markup("summary"),
    ),
  );
  await say(page, `apply: change page.html ${markup("goal")}`);

  await expect(page.getByRole("heading", { level: 1 })).toContainText(markup("goal"));
  for (const text of [
    messageBox(page),
    ...["goal", "summary"].map((name) => lastStep(page).locator("p", { hasText: markup(name) })),
  ]) {
    await expect(text, "a right-to-left line keeps its order").toHaveCSS("unicode-bidi", "plaintext");
  }
  await expect(lastStep(page)).toContainText(markup("summary"));
  await expect(preview(page).getByRole("button", { name: path })).toBeVisible();
  await expect(preview(page).locator(".editor.modified").first()).toContainText(/<img\ssrc=y\sonerror/);
  await press(page, "Discard");
  await expect(lastStep(page)).toContainText("Discarded.");
  await expect(page.locator("main img, main b")).toHaveCount(0);

  await page.getByRole("link", { name: "New session" }).click();
  await expect(page.getByRole("link", { name: markup("goal") })).toContainText("discarded");
  expect(await page.evaluate("window.ran")).toBeUndefined();
  expect(app.read("page.html")).toBe(`${markup("file")}\n`);
});

test("Back shows the first page as it is now, which says so when its server stops", async ({
  page,
  model,
  openWithModel,
  allowConsoleError,
}) => {
  const app = await openWithModel();
  model.reply(replyOf([], "NO_CHANGES: **Done** in __init__.py already."), raiseTries());
  await say(page, "apply: raise the tries in src/retry.ts");
  await expect(lastStep(page).locator(".markdown")).toHaveText("Done in __init__.py already.");
  await say(page, "apply: raise them anyway");
  await applyPreview(page);

  await page.goBack();
  await expect(page.getByRole("link", { name: /raise the tries/ })).toBeVisible();
  await press(page, "Undo…");
  await expect(page.getByRole("dialog")).toContainText("raise them anyway");
  // The page may be refreshing its list just then.
  allowConsoleError(SERVER_DOWN);
  allowConsoleError(/^TypeError: network error/);
  await app.stop();
  await expect(page.getByText("The server does not answer")).toBeVisible();
});
