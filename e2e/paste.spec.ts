import fs from "node:fs";
import { sha256 } from "../lib/protocol/sha256";
import { editReply, planReply, requestReply } from "../lib/run/testing/replies";
import { RETRY, RETRY_PATH, raiseTries } from "./support/retry-file";
import { applyPreview, button, copyPrompt, lastStep, pasteReply, press, say, traceOf } from "./support/session";
import { expect, expectAccessible, test } from "./support/test";

const LIMITS = "export const CEILING = 5;\n";

test("with no model, a session goes by copy and paste through a context request and two repairs", async ({
  page,
  context,
  startApp,
}) => {
  const app = await startApp({ files: { [RETRY_PATH]: RETRY, "src/limits.ts": LIMITS } });
  const retryBlock = `FILE[${RETRY_PATH}] (sha256=${sha256(RETRY)})`;
  await page.goto(app.link());
  await say(page, "исправь число попыток в src/retry.ts");

  const first = await copyPrompt(page);
  expect(first).toContain(retryBlock);
  expect(first).toContain("MODE: PLAN");

  // A browser allows six connections to a server, and every page here counts as in view.
  const windows = await Promise.all(Array.from({ length: 6 }, () => context.newPage()));
  await Promise.all(windows.map((other) => other.goto(page.url())));
  for (const other of windows) await expect(button(other, "Copy prompt")).toBeEnabled();
  await pasteReply(page, requestReply({ type: "read_file", path: "src/limits.ts" }));
  for (const other of windows) await expect(other.getByText("The model asked to see more.")).toBeVisible();
  await Promise.all(windows.map((other) => other.close()));
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));

  await expect(page.getByText("The model asked to see more.")).toBeVisible();
  const news = await copyPrompt(page);
  expect(news).toContain(LIMITS);
  expect(news).not.toContain(retryBlock);
  await expect(page.getByRole("radio", { name: "Only what is new" })).toContainText(`${news.length} characters`);
  await expectAccessible(page);

  await page.getByRole("radio", { name: "In full" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download" }).click(),
  ]);
  const full = fs.readFileSync(await download.path(), "utf8");
  expect(full).toContain(retryBlock);
  expect(full).toContain(LIMITS);

  await pasteReply(page, `Here is my plan:\n\`\`\`json\n${planReply("Подниму MAX_TRIES до 5.")}\n\`\`\``);
  await expect(lastStep(page)).toContainText("Подниму MAX_TRIES до 5.");
  await say(page, "Да!");
  expect(await copyPrompt(page)).toContain("MODE: APPLY");

  await pasteReply(page, "Sure, just change the 3 to a 5.");
  await expect(lastStep(page)).toContainText(/ERR_JSON_PARSE.*Format repair/);
  await pasteReply(page, editReply(RETRY_PATH, RETRY, "MAX_TRIES = 4;", "MAX_TRIES = 5;", { anchor: "mayRetry" }));
  await expect(page.getByText("The reply needs a repair.")).toBeVisible();
  expect(await copyPrompt(page)).toContain("ERR_EDIT_BEFORE_NOT_FOUND");

  await page.getByRole("textbox", { name: "The chat's reply" }).fill(raiseTries());
  await page.reload();
  await press(page, "Continue");
  await applyPreview(page);
  expect(app.read(RETRY_PATH)).toBe(RETRY.replace("= 3", "= 5"));
  expect(await traceOf(app, lastStep(page))).toMatchObject({
    provider: "paste",
    recovered_by: "repair",
    error_codes: ["ERR_JSON_PARSE", "ERR_EDIT_BEFORE_NOT_FOUND"],
  });
});
