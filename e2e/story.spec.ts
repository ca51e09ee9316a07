import { claudeSession, jsonl } from "../lib/agents/testing/made-up-logs";
import { expect, expectAccessible, test } from "./support/test";

const CART = "def total(items):\n\treturn sum(items)\n\n\ndef count(items):\n\treturn len(items)\n";
const DOUBLED = CART.replace("sum(items)", "2 * sum(items)");

test("from an empty folder, through one import, to the worst session, the edit that broke its tests, and a finding's traces", async ({
  page,
  startApp,
}) => {
  const app = await startApp();
  await page.goto(app.link("/"));
  await page.getByRole("link", { name: "Import an agent's sessions" }).click();

  const rough = claudeSession(app.workspace, "rough");
  const spaces = () => rough.miss("cart.py", "    return sum(items)", "    return 2 * sum(items)");
  const failure = { is_error: true, content: "Exit code 1\nFAILED test_cart.py::test_total - assert 6 == 3" };
  const roughRows = [
    ...rough.ask("Double the total."),
    ...rough.read("cart.py", CART),
    ...rough.call("Bash", { command: "pytest -q" }, { content: "2 passed" }),
    ...rough.ask("continue"),
    ...[spaces(), spaces(), spaces()].flat(),
    ...rough.hit("cart.py", "\treturn sum(items)", "\treturn 2 * sum(items)", CART),
    ...rough.call("Bash", { command: "pytest -q" }, failure),
    ...rough.hit("cart.py", "len(items)", "len(items", DOUBLED),
    ...rough.shell("echo doubled > NOTES.md"),
  ];
  const calm = claudeSession(app.workspace, "calm");
  const calmRows = [...calm.ask("Greet politely."), ...calm.hit("hello.txt", "hi", "hello", "hi\n")];
  const later = jsonl(calmRows).replaceAll("2026-03-01", "2026-03-02");
  app.write("logs/rough.jsonl", jsonl(roughRows));
  app.write("logs/calm.jsonl", later);
  await page
    .locator("input[type=file]")
    .first()
    .setInputFiles(["rough", "calm"].map((name) => app.path(`logs/${name}.jsonl`)));
  await expect(page.locator("tr[data-trace]")).toHaveCount(6);
  await expect(page.getByRole("region", { name: "resolution" })).toContainText("retried 3");
  await expect(page.getByRole("region", { name: "repair_injected_sha256" })).toBeHidden();

  await page.getByRole("link", { name: "Sessions", exact: true }).click();
  const sessions = page.getByRole("region", { name: "Past sessions" }).getByRole("listitem");
  await expect(sessions).toHaveText([/Greet politely/, /Double the total/]);
  await page.getByRole("link", { name: "Most troubled" }).click();
  await expect(sessions.first()).toContainText("1 file left broken · last check failed · 1 loop · 3 misses");
  await expectAccessible(page);
  await sessions.first().click();

  const timeline = page.getByRole("region", { name: "Timeline" });
  const chosen = page.getByRole("region", { name: "Chosen step" });
  await expect(timeline.getByRole("listitem")).toHaveText([
    /The whole session/,
    /Double the total/,
    /pytest -q passed/,
    /cart.py 3 misses then retried · 51 tokens \+ 270 cached/,
    /cart.py/,
    /pytest -q failed It had passed before/,
    /cart.py left broken/,
    /NOTES.md shell/,
  ]);
  await expect(chosen.getByRole("region", { name: "What it changed" })).toContainText(
    /2 \* sum\(items\).*len\(items\+?/,
  );

  await timeline.getByRole("link", { name: /3 misses/ }).click();
  await expect(chosen).toContainText("A later edit of the file landed.");
  await expect(chosen.getByText("The edit that missed")).toBeVisible();
  await page.keyboard.press("j");
  await page.keyboard.press("j");
  await expect(chosen).toContainText("assert 6 == 3");
  const since = chosen.getByRole("region", { name: "Since it last passed" });
  await expect(since.locator("[data-sign='+']")).toHaveText(["+\treturn 2 * sum(items)"]);
  await expectAccessible(page);
  await since.getByRole("link", { name: /cart.py/ }).click();
  await chosen.getByRole("link", { name: "Open the trace" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Double the total.");
  await expect(page.getByText("protocol_attempts")).toBeHidden();

  await page.getByRole("link", { name: "Overview" }).click();
  const findings = page.getByRole("region", { name: "Findings" });
  await expect(findings.getByRole("listitem")).toHaveText([/^3 edits missed by indentation/]);
  await expect(page.getByText(/Repaired|Fallback tried|Hash injection/)).toBeHidden();
  await expectAccessible(page);
  await findings.getByRole("button", { name: "Copy the cure" }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^Copy indentation exactly/);
  await findings.getByRole("link", { name: "See the 3 traces" }).click();
  await expect(page.locator("tr[data-trace]")).toHaveText([/whitespace/, /whitespace/, /whitespace/]);

  // The suggestions lie over the list, and close on the first click.
  await page.getByRole("combobox", { name: "Query" }).fill("outcome:");
  await page.getByRole("option", { name: /^unknown/ }).dblclick({ delay: 60 });
  await expect(page.getByText("No trace matches")).toBeVisible();
  await expect(page).toHaveURL(/\/traces\?q=outcome:unknown$/);
});
