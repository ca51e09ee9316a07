import { applyPreview, button, lastStep, press, say, traceOf } from "./support/session";
import { expect, expectAccessible, test } from "./support/test";

test("the first run offers scripted examples, which go through the real pipeline", async ({ page, startApp }) => {
  const app = await startApp({ demo: true });
  await page.goto(app.link());
  await expect(page.getByRole("heading", { name: "Example requests scripted" })).toBeVisible();
  await expect(page.getByRole("link", { name: "allow slow answers" })).toContainText(/scripted.*rolled back/);
  await expectAccessible(page);
  expect(app.read("src/retry.ts")).toContain("MAX_TRIES = 3");

  await page.getByRole("button", { name: "fix the retry count in src/retry.ts" }).click();
  await press(page, "OK");
  await applyPreview(page);
  expect(app.read("src/retry.ts")).toContain("MAX_TRIES = 5");
  await expect(lastStep(page).getByText("scripted", { exact: true })).toBeVisible();
  expect(await traceOf(app, lastStep(page))).toMatchObject({ scripted: true, outcome: "applied" });

  await say(page, "apply: put the HTTP status in the error in src/client.ts");
  await expect(lastStep(page)).toContainText(/whitespace.*Local repair.*was adjusted to fit/);

  await say(page, "rename the project");
  await expect(button(page, "Copy prompt")).toBeVisible();
  await expect(lastStep(page).getByText("scripted", { exact: true })).toHaveCount(0);

  await page.getByRole("link", { name: "New session" }).click();
  await page.getByLabel("Search sessions").fill("slow");
  await page.getByLabel("Search sessions").press("Enter");
  await expect(page.locator('main a[href^="/sessions/"]')).toHaveText([/allow slow answers/]);
});
