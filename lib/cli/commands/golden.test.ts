import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { applied, ownGoldenText } from "../../goldens/testing/goldens";
import { editReply, replyOf } from "../../run/testing/replies";
import { everythingIn, scratchHost } from "../../session/testing/scratch";
import { packageRoot } from "../../system/package-root";
import { COMMAND, papayu } from "../testing/papayu";

const FOLDER = "docs/golden_traces/v3";
const OLD = "let tries = 3;\n";
const fix = (tries = 5) => editReply("a.ts", OLD, "tries = 3", `tries = ${tries}`);
const CLEAN = ownGoldenText("clean_edit");
const CHANGED = CLEAN.replace('MAX_TRIES = 5;\\"', 'MAX_TRIES = 9;\\"');

describe("golden save", () => {
  test("in racing processes gives each run one file, with a number of its own", async () => {
    const host = scratchHost({ "a.ts": OLD });
    const ids: string[] = [];
    for (const tries of [4, 5, 6])
      ids.push((await applied(host, fix(tries), { goal: `try ${tries}` }, false)).trace_id);
    const saves = await Promise.all(
      [...ids, ...ids].map((id) => papayu(host.workspace, ["golden", "save", id, "--json"])),
    );
    expect(saves.map(({ exit }) => exit)).toEqual([0, 0, 0, 0, 0, 0]);
    expect(saves.filter((save) => save.json().created)).toHaveLength(3);
    const names = fs.readdirSync(path.join(host.workspace.root, FOLDER));
    expect(names.map((name) => name.slice(0, 4))).toEqual(["001_", "002_", "003_"]);
  });

  test("takes a prefix and a file to write, and keeps a likely secret only when told to", async () => {
    const host = scratchHost();
    const content = 'password = "hunter2hunter2"\n';
    const { trace_id } = await applied(host, replyOf([{ kind: "CREATE_FILE", path: "db.py", content }]));
    const command = ["golden", "save", trace_id.slice(0, 8), "tests/db.json", "--json"];
    const refused = await papayu(host.workspace, command);
    expect([refused.exit, refused.json().error_code]).toEqual([1, "ERR_LIKELY_SECRET"]);
    const kept = await papayu(host.workspace, [...command, "--keep-secrets"]);
    expect(kept.json()).toMatchObject({ path: "tests/db.json", ok: true });
  });

  test("and golden test work through make, in a folder with a space in its name", async () => {
    const host = scratchHost({ "a.ts": OLD });
    const { trace_id } = await applied(host, fix());
    await applied(host, fix(), { goal: "the newest" });
    // The command is built already, and installing while other tests run would break them.
    const make = (...args: string[]) =>
      execFileSync("make", ["--assume-old=command", ...args, `WORKSPACE=${host.workspace.root}`], {
        cwd: packageRoot(),
        env: { ...process.env, PAPAYU_HOME: host.workspace.home },
        encoding: "utf8",
      });
    expect(make("golden", `TRACE_ID=${trace_id}`)).toContain("001_change_it.json");
    expect(make("golden")).toContain("002_the_newest.json");
    expect(make("test-protocol")).toContain("2 passed, 0 failed");
  });
});

describe("golden test", () => {
  test("needs only the file, writes nothing, and fails where there is none", async () => {
    const host = scratchHost({ "one.json": CLEAN });
    const tested = await papayu(host.workspace, ["golden", "test", "one.json", "--json"]);
    expect(tested.json()).toEqual({ passed: 1, failed: 0, results: [{ path: "one.json", ok: true, kind: "replay" }] });
    const none = await papayu(host.workspace, ["golden", "test", "--json"]);
    expect([tested.exit, none.exit, none.json().error_code]).toEqual([0, 1, "ERR_NOT_FOUND"]);
    expect(fs.readdirSync(host.top, { recursive: true })).toEqual(["my projé", "my projé/one.json"]);
  });

  test("shows a failure, reports it as JUnit, and accepts it with --update", async () => {
    const host = scratchHost({
      [`${FOLDER}/a.json`]: CHANGED,
      [`${FOLDER}/<b>.json`]: "\x1b[2J",
      [`${FOLDER}/c.json`]: CLEAN,
    });
    const failed = await papayu(host.workspace, [
      "golden",
      "test",
      "--junit",
      path.join(host.workspace.root, "out/j.xml"),
    ]);
    expect(failed.exit).toBe(1);
    expect(failed.stdout).toMatch(/- +│\+const MAX_TRIES = 5;\n +\+ +│\+const MAX_TRIES = 9;/);
    expect(host.read("out/j.xml")).toMatch(/tests="3" failures="2".*name="v3\/&lt;b&gt;.json"/s);
    expect(failed.stdout + host.read("out/j.xml")).not.toContain("\x1b");

    const updated = await papayu(host.workspace, ["golden", "test", "--update", "--json"]);
    expect(updated.json()).toMatchObject({
      passed: 2,
      failed: 1,
      results: [{ ok: false }, { updated: true }, { ok: true }],
    });
    expect(host.read(`${FOLDER}/a.json`)).toContain("+const MAX_TRIES = 9;");
    expect([host.read(`${FOLDER}/<b>.json`), host.read(`${FOLDER}/c.json`)]).toEqual(["\x1b[2J", CLEAN]);
  });

  test("as a check neither blocks nor rolls back its parent, and nor does golden save", async () => {
    const host = scratchHost({ "a.ts": OLD });
    const { trace_id } = await applied(host, fix(4), {}, false);
    const command = `"${process.execPath}" "${COMMAND}" golden`;
    const check = `${command} save ${trace_id} && ${command} test`;
    const trace = (await papayu(host.workspace, ["apply", "-", "--check", check, "--json"], { input: fix() })).json();
    expect(trace).toMatchObject({ outcome: "applied", check: { output: expect.stringContaining("1 passed") } });
    expect(host.read("a.ts")).toBe("let tries = 5;\n");
  });
});

describe("golden test --agent", () => {
  const AGENT = `
    const { goal, files } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
    if (!goal.includes("retry count")) process.exit(3);
    const [[path, text]] = Object.entries(files);
    const base_sha256 = require("node:crypto").createHash("sha256").update(text).digest("hex");
    const edits = [{ anchor: "const MAX_TRIES", before: process.argv[2], after: process.argv[3] }];
    console.log(JSON.stringify({ actions: [{ kind: "EDIT_FILE", path, base_sha256, edits }] }));`;

  test.each([
    ['node "$AGENT" "S = 3" "S = 5"', /^$/],
    ['node "$AGENT" "S = 3" "S = 6"', /other bytes for src\/retry.ts/],
    ['node "$AGENT" "absent text" "S = 5"', /refused: ERR_EDIT_BEFORE_NOT_FOUND/],
    ["exit 7", /ended with 7/],
    ["yes", /printed more than a reply may have/],
    ["sleep 600", /took over 1 s/],
  ])("judges the reply of `%s`", async (command, reason) => {
    const host = scratchHost({ "agent.cjs": AGENT, "g/1.json": CLEAN, "g/2.json": ownGoldenText("no_changes") });
    const timeout = command.startsWith("sleep") ? "1" : "100";
    const env = { AGENT: path.join(host.workspace.root, "agent.cjs"), PAPAYU_CHECK_TIMEOUT_SEC: timeout };
    const before = everythingIn(host.top);
    const tested = await papayu(host.workspace, ["golden", "test", "g", "--agent", command, "--json"], { env });
    const [asked, replayed] = tested.json().results;
    expect(asked.reason ?? "").toMatch(reason);
    expect([asked.agent, tested.exit]).toEqual([true, asked.reason ? 1 : 0]);
    expect(replayed).toEqual({ path: "g/2.json", ok: true, kind: "replay" });
    expect(everythingIn(host.top)).toBe(before);
  });

  test("a golden of a failure asks the agent too, and any reply that applies passes", async () => {
    const host = scratchHost({ "a.ts": "const MAX_TRIES = 3;\n", "agent.cjs": AGENT });
    const { trace_id } = await applied(host, editReply("a.ts", host.read("a.ts"), "TRIES = 4", "TRIES = 5"), {
      goal: "retry count",
    });
    await papayu(host.workspace, ["golden", "save", trace_id]);
    const env = { AGENT: path.join(host.workspace.root, "agent.cjs") };
    const ask = async (before: string) => {
      const command = `node "$AGENT" "${before}" "S = 9"`;
      return (await papayu(host.workspace, ["golden", "test", "--agent", command, "--json"], { env })).json().results;
    };
    expect(await ask("S = 3")).toMatchObject([{ ok: true, agent: true }]);
    expect(await ask("S = 7")).toMatchObject([{ ok: false, reason: expect.stringContaining("BEFORE_NOT_FOUND") }]);
  });
});

test("replay sorts the traces of a query, and fails if one now gives other bytes", async () => {
  const host = scratchHost({ "a.ts": OLD, ".papa-yu/traces/foreign.json": '{"trace_id": "foreign"}' });
  const [differing, missed] = [await applied(host, fix()), await applied(host, fix())];
  const file = `.papa-yu/traces/${differing.trace_id}.json`;
  host.write(file, host.read(file).replace(differing.files[0]?.sha256_after ?? "", "0".repeat(64)));
  const all = await papayu(host.workspace, ["replay", "--json"]);
  expect(all.exit).toBe(1);
  expect(all.json()).toMatchObject({
    ...{ total: 3, same: 1, fixed: 0, broken: 0, different_bytes: 1, not_replayable: 1 },
    ids: { same: [missed.trace_id], different_bytes: [differing.trace_id], not_replayable: ["foreign"] },
  });
  const some = await papayu(host.workspace, ["replay", "ERR_EDIT_"]);
  expect([some.exit, some.stdout]).toEqual([0, expect.stringMatching(/Same +1\n/)]);
  const named = await papayu(host.workspace, ["replay", missed.trace_id.slice(0, 8), "foreign", "--json"]);
  expect(named.json()).toMatchObject({ total: 2, ids: { same: [missed.trace_id], not_replayable: ["foreign"] } });
});
