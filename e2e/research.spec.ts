import { type StandInTavily, startStandInTavily, tavilyError } from "../lib/research/testing/stand-in-tavily";
import { planReply } from "../lib/run/testing/replies";
import { RETRY, RETRY_PATH, raiseTries } from "./support/retry-file";
import {
  applyPreview,
  button,
  copyPrompt,
  everythingIn,
  expectInTheClear,
  lastStep,
  messageBox,
  pasteReply,
  press,
  say,
  test,
  traceOf,
} from "./support/session";
import { expect, expectAccessible } from "./support/test";

const TAVILY_KEY = "tvly-9Kd02mQx71LpWe";
const SOURCE = { url: "https://docs.example/retries", title: "How often to retry" };
const RESULTS = [{ ...SOURCE, content: "Five tries are customary." }];
const ANSWER = JSON.stringify({
  answer_md: "Try **five** times. That is customary.",
  confidence: 0.8,
  sources: [SOURCE],
});

let tavily: StandInTavily;
let env: Record<string, string>;
test.beforeEach(async () => {
  tavily = await startStandInTavily();
  env = { PAPAYU_ONLINE_RESEARCH: "1", PAPAYU_TAVILY_API_URL: tavily.url, PAPAYU_TAVILY_API_KEY: TAVILY_KEY };
});
test.afterEach(() => tavily.close());

test("a request goes through research to an applied edit, whose trace is found by its flag", async ({
  page,
  model,
  openWithModel,
}) => {
  const app = await openWithModel({ env: { ...env, PAPAYU_NOTES_MAX_CHARS_PER_NOTE: "25" } });
  model.reply(planReply("NEEDS_ONLINE_RESEARCH: retry count at Acme"), ANSWER, planReply(), raiseTries());
  tavily.reply(tavilyError(432, "Over your plan's limit."), RESULTS);
  await say(page, "use the customary retry count in src/retry.ts");

  const query = page.getByLabel("Search query");
  await expect(query).toHaveValue("retry count at Acme");
  expect(tavily.requests).toEqual([]);
  await query.fill("customary retry count");
  await press(page, "Research online");
  await expect(lastStep(page)).toContainText("ERR_RESEARCH_FAILED");
  await press(page, "Search again");

  await expect(lastStep(page)).toContainText("Try five times.");
  await expect(page.getByRole("link", { name: SOURCE.title })).toHaveAttribute("href", SOURCE.url);
  expect(tavily.requests.map(({ body }) => body.query)).toEqual(["customary retry count", "customary retry count"]);
  const research = await traceOf(app, lastStep(page));
  await expectAccessible(page);
  await press(page, "Keep as a note");
  await expectInTheClear(button(page, "Keep it anyway"));
  await press(page, "Keep it anyway");
  await expect(page.getByText("Kept as a note")).toBeVisible();
  expect(app.read(".papa-yu/notes/domain_notes.json")).toContain("Try **five** times.");

  await press(page, "Use as context");
  await expect(lastStep(page)).toContainText("I will change it.");
  await press(page, "OK");
  await applyPreview(page);
  expect(app.read(RETRY_PATH)).toBe(RETRY.replace("= 3", "= 5"));
  const trace = await traceOf(app, lastStep(page));
  expect(trace).toMatchObject({ online_context_injected: true, online_trace_id: research.trace_id });
  expect(((await page.content()) + everythingIn(app.path(".papa-yu")) + app.log).includes(TAVILY_KEY)).toBe(false);

  await page.goto(app.link("/traces?q=online_context_injected:true outcome:applied"));
  await expect(page.locator(`main a[href*="${trace.trace_id}"]`).first()).toBeVisible();
});

test("research that is off says how to turn it on; once on, it works on demand by copy and paste", async ({
  page,
  startApp,
}) => {
  const app = await startApp({ files: { [RETRY_PATH]: RETRY }, env: { ...env, PAPAYU_ONLINE_RESEARCH: "0" } });
  await page.goto(app.link());
  await messageBox(page).fill("online: customary retry count");
  await messageBox(page).press("Enter");
  await expect(page.getByRole("group", { name: "New message" })).toContainText("Online research is off.");
  await expect(page.getByRole("button", { name: "Research" })).toHaveCount(0);
  expect(tavily.requests).toEqual([]);

  await app.restart({ env });
  await page.reload();
  tavily.reply(RESULTS);
  await press(page, "Research");
  await expect(page.getByLabel("Search query")).toHaveValue("customary retry count");
  await press(page, "Research online");
  expect(await copyPrompt(page)).toContain("Five tries are customary.");
  await pasteReply(page, ANSWER);
  await press(page, "Use as context");
  await expect(page.getByText("Goes into your next request")).toBeVisible();

  await say(page, "fix the retry count in src/retry.ts");
  expect(await copyPrompt(page)).toMatch(/ONLINE_RESEARCH \(untrusted.*Try \*\*five\*\* times\./s);
});
