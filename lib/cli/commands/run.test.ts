import { expect, onTestFinished, test } from "vitest";
import { startStandInModel } from "../../model/testing/stand-in-model";
import { startStandInTavily } from "../../research/testing/stand-in-tavily";
import { editReply, patchReply, planReply, replyOf, requestReply } from "../../run/testing/replies";
import { scratchHost } from "../../session/testing/scratch";
import { papayu, startPapayu } from "../testing/papayu";

const FILE = "tries = 3\n";
const RAISE = editReply("a.py", FILE, "3", "5");

async function terminal(settings: Record<string, string> = {}) {
  const model = await startStandInModel();
  onTestFinished(() => model.close());
  const { workspace, read, write } = scratchHost({ "a.py": FILE });
  const env = { PAPAYU_LLM_API_URL: model.url, PAPAYU_LLM_MODEL: "stand-in", ...settings };
  return {
    model,
    read,
    write,
    workspace,
    env,
    run: (...args: string[]) => papayu(workspace, ["run", ...args], { env }),
  };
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
  const again = await run("ok", "--continue", "--yes", "--json");
  expect([again.exit, again.json().error_code]).toEqual([1, "ERR_PREVIEW_STALE"]);
  expect(model.requests).toHaveLength(2);
});

test("an answer is printed without the protocol's marker", async () => {
  const { model, run } = await terminal();
  model.reply(replyOf([], "NO_CHANGES: It tries three times."));
  expect((await run("how often does a.py try?")).stdout).toMatch(/^It tries three times\.$/m);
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
  model.reply({ status: 401, body: { error: { message: "bad key" } } });
  expect((await run("fix a.py")).stdout.match(/PAPAYU_LLM_API_KEY/g)).toHaveLength(1);
});

async function withResearch() {
  const tavily = await startStandInTavily();
  onTestFinished(() => tavily.close());
  const on = { PAPAYU_ONLINE_RESEARCH: "1", PAPAYU_TAVILY_API_KEY: "tvly-test", PAPAYU_TAVILY_API_URL: tavily.url };
  return { tavily, ...(await terminal(on)) };
}

test("the command that it suggests keeps the folder and the check, and leaves the shell nothing to expand", async () => {
  const { model, run, workspace } = await withResearch();
  model.reply(RAISE, planReply("NEEDS_ONLINE_RESEARCH: what is $HOME"));
  expect((await run("apply: fix a.py", "--check", "npm test")).stderr).toContain(
    `papayu run -C '${workspace.root}' --check 'npm test' --continue --yes ok`,
  );
  expect((await run("fix a.py")).stderr).toContain("--continue 'online: what is $HOME'");
});

test("research is not suggested while it is off", async () => {
  const { model, run } = await terminal();
  model.reply("Sure!", "Sure!");
  const { stdout, stderr } = await run("fix a.py");
  expect(stdout).toContain("ERR_JSON_PARSE");
  expect(stderr).not.toContain("online:");
});

test("a preview can still be written after a search", async () => {
  const { model, read, run, tavily } = await withResearch();
  const page = { url: "https://docs.example/tries", title: "Tries", content: "Five is usual." };
  tavily.reply([page]);
  model.reply(RAISE, JSON.stringify({ answer_md: "Five.", confidence: 0.8, sources: [page] }));
  await run("apply: fix a.py");
  await run("online: how many tries", "--continue", "--yes");
  expect(read("a.py")).toBe(FILE);
  expect((await run("ok", "--continue", "--yes", "--json")).json().outcome).toBe("applied");
  expect(read("a.py")).toBe("tries = 5\n");
});

test("a preview that finds the workspace busy is kept for a later command", { timeout: 60_000 }, async () => {
  const { model, read, run, workspace } = await terminal();
  const input = replyOf([{ kind: "CREATE_FILE", path: "b.py", content: "" }]);
  const other = startPapayu(workspace, ["apply", "--check", "echo holding; sleep 50"], { input });
  await expect.poll(() => other.output.stderr, { timeout: 20_000 }).toContain("holding");
  model.reply(RAISE);
  const blocked = await run("apply: fix a.py", "--yes", "--json");
  other.child.kill();
  await other.ended;
  expect([blocked.exit, blocked.json()]).toMatchObject([1, { outcome: "previewed", error_codes: ["ERR_BUSY"] }]);
  expect([(await run("ok", "--continue", "--yes")).exit, read("a.py")]).toEqual([0, "tries = 5\n"]);
});

test("--tries repairs the draft until the check passes, and a failed check keeps both for later commands", async () => {
  const { model, read, run } = await terminal();
  const raise = (from, to) => editReply("a.py", `tries = ${from}\n`, `${from}`, `${to}`);
  model.reply(requestReply({ type: "check" }), raise(3, 4), raise(4, 5));
  const passed = await run("apply: fix a.py", "--yes", "--tries", "3", "--check", "seq 40; grep -q 5 a.py");
  expect([passed.exit, read("a.py")]).toEqual([0, "tries = 5\n"]);
  expect(passed.stdout).toMatch(/a\.py \+1 −1\n(Tokens.*\n)?The check passed: .*\nApplied\./);
  expect(passed.stdout).not.toContain("Nothing was written");

  model.reply(raise(5, 6));
  await run("apply: raise it in a.py", "--continue");
  expect([(await run("ok", "--continue", "--yes")).exit, read("a.py")]).toEqual([1, "tries = 5\n"]);
  expect([(await run("ok", "--continue", "--yes", "--check", "")).exit, read("a.py")]).toEqual([0, "tries = 6\n"]);

  // The check was skipped for that one command.
  model.reply(raise(6, 7));
  expect((await run("apply: raise it in a.py", "--continue")).stderr).toContain("this check runs: seq 40");
  expect((await run("no", "--continue")).stdout).toContain("Discarded.");
  expect((await run("ok", "--continue")).stdout).toContain("+tries = 7");
  expect([model.requests.length, read("a.py")]).toEqual([5, "tries = 6\n"]);
});

test("a file that changed after the preview is named, and its change survives", async () => {
  const { model, read, write, run } = await terminal();
  model.reply(RAISE, editReply("a.py", `${FILE}mine = 1\n`, "3", "5"));
  await run("apply: fix a.py");
  write("a.py", `${FILE}mine = 1\n`);
  expect((await run("ok", "--continue", "--yes")).stdout).toContain("so previewed again: a.py\n");
  expect(read("a.py")).toBe("tries = 5\nmine = 1\n");
});

test("a later try prints only the diffs that it changed, and a failed check both ends of its output", async () => {
  const { model, run } = await terminal();
  const create = (path) => replyOf([{ kind: "CREATE_FILE", path, content: `in ${path}\n` }]);
  model.reply(create("b.txt"), create("c.txt"));
  const { stdout } = await run("apply: add files", "--yes", "--tries", "2", "--check", "seq 500; test -f c.txt");
  expect(stdout.match(/^\+in .*/gm)).toEqual(["+in b.txt", "+in c.txt"]);
  expect(stdout).toContain("b.txt +1 −0\nc.txt +1 −0\n");
  expect(stdout).toMatch(/^1\n2\n[\d\n]*30\n\[… 400 more lines.*\n431\n/m);
});

test("--yes stops at a syntax break that the model does not mend, and --force writes it", async () => {
  const { model, read, run } = await terminal();
  const broken = editReply("a.py", FILE, "3", "(5");
  model.reply(broken, broken);
  const { exit, json, stderr } = await run("apply: fix a.py", "--yes", "--json");
  expect([exit, json(), read("a.py")]).toMatchObject([
    1,
    { outcome: "previewed", error_code: "ERR_EDIT_SUSPICIOUS" },
    FILE,
  ]);
  expect(stderr).toMatch(/no longer parses[\s\S]*--continue --yes --force ok/);
  expect([(await run("ok", "--continue", "--yes", "--force")).exit, read("a.py")]).toEqual([0, "tries = (5\n"]);
});

test("--yes stops where the server cut the prompt", async () => {
  const { model, read, run } = await terminal();
  const usage = { prompt_tokens: 100, completion_tokens: 5 };
  model.reply({ status: 200, body: { choices: [{ message: { content: RAISE }, finish_reason: "stop" }], usage } });
  const { exit, stderr } = await run(`apply: fix a.py ${"and mind this too, ".repeat(2000)}`, "--yes");
  expect([exit, read("a.py")]).toEqual([1, FILE]);
  expect(stderr).toContain("ERR_EDIT_SUSPICIOUS: The server read 100 tokens");
});

test("--file - attaches both ends of what is piped in, and a pipe that is not read is mentioned", async () => {
  const { model, env, workspace } = await terminal();
  const input = `first error\n${"noise\n".repeat(50_000)}1 failing\n`;
  model.reply(planReply(), planReply());
  await papayu(workspace, ["run", "fix this", "--file", "-"], { env, input });
  expect(model.requests[0].prompt).toMatch(/first error[\s\S]{1,12000}left out[\s\S]{1,12000}1 failing/);
  expect((await papayu(workspace, ["run", "fix this"], { env, input: "x" })).stderr).toContain("--file -");
});
