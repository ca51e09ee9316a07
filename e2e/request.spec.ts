import { planReply, requestReply } from "../lib/run/testing/replies";
import { RETRY, RETRY_PATH, raiseTries } from "./support/retry-file";
import { applyPreview, button, lastStep, press, preview, say, test, traceOf } from "./support/session";
import { expect, expectAccessible } from "./support/test";

test("a request lasts through more rounds, a revision, a cancel and a failed check", async ({
  page,
  model,
  openWithModel,
}) => {
  const app = await openWithModel({
    env: { PAPAYU_CONTEXT_MAX_ROUNDS: "1", PAPAYU_CHECK_COMMAND: `! grep -q "= 9" ${RETRY_PATH}` },
  });

  model.reply(planReply("It allows three tries."));
  await say(page, "what does mayRetry do?");
  await expect(lastStep(page)).toContainText(/Answer.*It allows three tries\./);
  await expect(button(page, "OK")).toHaveCount(0);

  const search = (query: string) => requestReply({ type: "search", query });
  model.reply(search("MAX_TRIES"), search("mayRetry"), planReply("Make it nine."), planReply("Nine."));
  await say(page, "raise the tries");
  await expect(lastStep(page)).toContainText("It still wanted a search for mayRetry.");
  await press(page, "Allow more rounds");
  await expect(lastStep(page)).toContainText("Make it nine.");
  await say(page, "keep it shorter");
  await expect(lastStep(page)).toContainText("Nine.");

  model.reply(() => new Promise(() => {}), raiseTries(RETRY, 9), raiseTries(RETRY, 5));
  await say(page, "ok, go ahead");
  await expect.poll(() => model.requests.length).toBe(6);
  await press(page, "Cancel");
  await expect(lastStep(page)).toContainText("The plan above still stands.");
  await press(page, "OK");
  await press(page, "Apply");
  await press(page, "Repair with this output");

  await page.getByRole("radio", { name: "Last turn" }).click();
  const comparison = preview(page).getByRole("region", { name: RETRY_PATH });
  await expect(comparison).toContainText(/MAX_TRIES\s=\s9/);
  await expect(comparison).toContainText(/MAX_TRIES\s=\s5/);
  await expectAccessible(page);
  await applyPreview(page);
  expect((await traceOf(app, lastStep(page))).goal).toBe("raise the tries\n\nkeep it shorter");
});
