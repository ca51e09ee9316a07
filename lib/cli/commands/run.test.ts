import { expect, onTestFinished, test } from "vitest";
import { startStandInModel } from "../../model/testing/stand-in-model";
import { editReply, patchReply, planReply } from "../../run/testing/replies";
import { scratchHost } from "../../session/testing/scratch";
import { papayu } from "../testing/papayu";

const FILE = "tries = 3\n";
const RAISE = editReply("a.py", FILE, "3", "5");

async function terminal() {
  const model = await startStandInModel();
  onTestFinished(() => model.close());
  const { workspace, read } = scratchHost({ "a.py": FILE });
  const env = { PAPAYU_LLM_API_URL: model.url, PAPAYU_LLM_MODEL: "stand-in" };
  return { model, read, run: (...args: string[]) => papayu(workspace, ["run", ...args], { env }) };
}

test("--yes goes from a request to an applied change, and --json prints its trace", async () => {
  const { model, read, run } = await terminal();
  model.reply(planReply(), patchReply("a.py", FILE, "tries = 3", "tries = 5"));
  const { exit, json } = await run("raise the tries", "--file", "a.py", "--protocol", "2", "--yes", "--json");
  expect([exit, read("a.py")]).toEqual([0, "tries = 5\n"]);
  expect(json()).toMatchObject({ outcome: "applied", mode: "apply", protocol_attempts: ["v2"] });
  expect(model.requests[0]?.prompt).toContain("FILE[a.py]");
});

test("without --yes nothing is written, and --continue goes on from where it stopped", async () => {
  const { model, read, run } = await terminal();
  model.reply(planReply("Raise it to five."), RAISE);
  expect((await run("fix a.py")).stdout).toContain("Raise it to five.");
  expect((await run("ok", "--continue")).stdout).toContain("+tries = 5");
  expect(read("a.py")).toBe(FILE);
  expect([(await run("ok", "--continue", "--yes")).exit, read("a.py")]).toEqual([0, "tries = 5\n"]);
  expect(model.requests).toHaveLength(2);
});

test("--yes overrules no check", async () => {
  const { model, read, run } = await terminal();
  model.reply(RAISE);
  const { exit, stdout, stderr } = await run("apply: fix a.py", "--yes", "--check", "echo broken; exit 1");
  expect([exit, read("a.py")]).toEqual([1, FILE]);
  expect(stdout).toContain("broken");
  expect(stderr).toContain("APPLY_ROLLBACK");
});

test("a model's failure ends the run with its code", async () => {
  const { model, run } = await terminal();
  model.reply({ status: 401, body: { error: { message: "bad key" } } });
  const { exit, json } = await run("fix a.py", "--json");
  expect([exit, json().error_code]).toEqual([1, "ERR_LLM_AUTH"]);
});
