import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { sha256 } from "../../protocol/sha256";
import { editAction, editReply, planReply, replyOf } from "../../run/testing/replies";
import type { Host } from "../../runner/host";
import { discardRun, revisePreview } from "../../session/moves/decide";
import { converse } from "../../session/testing/conversation";
import { scratchHost } from "../../session/testing/scratch";
import type { Trace } from "../../traces/trace-format";
import { unwrap } from "../../workspace/testing/scratch";
import { goldenCodes, goldenDigests } from "../catalogue";
import { findGoldens, ownGolden, readGolden } from "../golden-files";
import { MAX_GOLDEN_BYTES } from "../golden-format";
import { replayTrace } from "../replay/replay-trace";
import { applied, ownGoldenText } from "../testing/goldens";
import { newestEndedRun, type SaveOptions, saveGolden } from "./save-golden";
import { deleteGolden, renameGolden } from "./write-golden";

const FOLDER = "docs/golden_traces/v3";
const OLD = "let tries = 3;\nlet delay = 100;\n";
const NEW = "let tries = 5;\nlet delay = 100;\n";
const fix = (base = OLD) => editReply("a.ts", base, "tries = 3", "tries = 5");
const pathsIn = ({ workspace }: Host) => findGoldens(workspace).map((file) => file.path);

/** Saves a trace, and checks what holds for every golden that replays. */
async function saved(host: Host, trace: Trace, options?: SaveOptions) {
  const result = unwrap(await saveGolden(host, trace.trace_id, options));
  expect(result).toMatchObject({ mismatch: null, kind: "replay", created: true });
  expect(goldenDigests(host.workspace).get(trace.input_digest ?? "")).toBe(result.path);
  expect(replayTrace(host.workspace, trace.trace_id)).toMatchObject({ verdict: "same", note: null });
  const text = fs.readFileSync(path.join(host.workspace.root, result.path), "utf8");
  for (const local of [trace.trace_id, trace.created_at.slice(0, 10), path.dirname(host.workspace.root)]) {
    expect(text).not.toContain(local);
  }
  return { path: result.path, text, ...JSON.parse(text).replay };
}

describe("a session's run replays", () => {
  test("with a file changed between PLAN and APPLY, and holds both states of it and no other file", async () => {
    const changed = `// new\n${OLD}`;
    const talk = await converse({ "a.ts": OLD, "b.ts": "let bystander;\n" });
    talk.model.reply(planReply(), fix(), fix(changed));
    await talk.say("fix a.ts, as b.ts needs");
    expect((await saved(talk.host, talk.trace())).expect.outcome).toBe("planned");
    talk.host.write("a.ts", changed);
    await talk.say("ok");
    await talk.apply();
    const golden = await saved(talk.host, talk.trace());
    expect(golden.files).toEqual({ "a.ts": OLD.split("\n"), "a.ts (2)": changed.split("\n") });
    expect(golden.text).not.toContain("bystander");
    expect(golden.expect).toMatchObject({ repair_injected_sha256: true, files: { "a.ts": sha256(`// new\n${NEW}`) } });
  });

  test("with a file changed between the preview and Apply", async () => {
    const changed = `${OLD}// new\n`;
    const talk = await converse({ "a.ts": OLD });
    talk.model.reply(fix(), fix(changed));
    await talk.say("apply: fix a.ts");
    talk.host.write("a.ts", changed);
    await talk.apply();
    await talk.apply();
    const golden = await saved(talk.host, talk.trace());
    expect(golden.expect).toMatchObject({ causes: ["stale"], files: { "a.ts": sha256(talk.host.read("a.ts")) } });
    expect(golden.expect.outcome).toBe("applied");
  });

  test("with a hand edit and an unticked file", async () => {
    const talk = await converse({ "a.ts": OLD });
    const created = { kind: "CREATE_FILE", path: "b.ts", content: "b\n" };
    talk.model.reply(replyOf([editAction("a.ts", OLD, "tries = 3", "tries = 5"), created]));
    await talk.say("apply: fix a.ts");
    const revisions = [
      { path: "a.ts", text: "let mine;\n" },
      { path: "b.ts", drop: true },
    ];
    await talk.settle(revisePreview(talk.host, talk.ticket(), revisions));
    await talk.apply();
    expect((await saved(talk.host, talk.trace())).expect.files).toEqual({
      "a.ts": sha256("let mine;\n"),
      "b.ts": null,
    });
  });

  test.each([
    ["fails", "echo private output; exit 1", "rolled_back", OLD],
    ["rewrites the file", "echo '// private' >> a.ts; echo private output", "applied", `${NEW}// private\n`],
  ])(
    "with a check that %s, and holds neither its command nor its output",
    async (_what, check_command, outcome, text) => {
      const talk = await converse({ "a.ts": OLD }, { check_command });
      talk.model.reply(fix());
      await talk.say("apply: fix a.ts");
      await talk.apply();
      const golden = await saved(talk.host, talk.trace());
      expect(golden.expect).toMatchObject({ outcome, files: { "a.ts": sha256(text) } });
      expect(golden.text).not.toContain("private output");
    },
  );

  test("with a format repair and a discard, or a model that fails", async () => {
    const talk = await converse({ "a.ts": OLD });
    talk.model.reply("Sure, here it is!", fix(), { status: 401, body: "{}" });
    await talk.say("apply: fix a.ts");
    await talk.settle(discardRun(talk.host, talk.id(), talk.runId()));
    expect((await saved(talk.host, talk.trace())).expect).toMatchObject({
      outcome: "discarded",
      error_codes: ["ERR_JSON_PARSE"],
      previewed: { "a.ts": sha256(NEW) },
    });
    await talk.say("apply: fix a.ts again");
    expect((await saved(talk.host, talk.trace())).expect.error_code).toBe("ERR_LLM_AUTH");
  });

  test("under protocol v1, in that protocol's folder", async () => {
    const talk = await converse({ "a.ts": OLD }, { protocol_version: 1 });
    talk.model.reply(replyOf([{ kind: "UPDATE_FILE", path: "a.ts", content: NEW }]));
    await talk.say("apply: Исправь a.ts!");
    await talk.apply();
    expect((await saved(talk.host, talk.trace())).path).toBe("docs/golden_traces/v1/001_исправь_a_ts.json");
  });
});

describe("a golden keeps", () => {
  test("a BOM, mixed endings and files with awkward names", async () => {
    const text = "\uFEFFone\r\ntwo\nthree\r";
    const names = ["__proto__", "text", "path", "constructor", "text (2)"];
    const host = scratchHost(Object.fromEntries(names.map((name) => [name, text + name])));
    const trace = await applied(host, replyOf(names.map((name) => editAction(name, text + name, "two", "2"))));
    const { files } = (await saved(host, trace)).expect;
    expect(Object.entries(files)).toEqual(names.map((name) => [name, sha256(host.read(name))]));
    expect(trace.outcome).toBe("applied");
  });

  test("folders, binary files and links, but not where a link points on this machine", async () => {
    const host = scratchHost({
      "old/x.bin": Buffer.from([0, 255]),
      "latin.txt": Buffer.from([0xe9, 0x61]),
      "a.ts": OLD,
    });
    for (const link of ["old/link", "link"])
      fs.symlinkSync(`${host.workspace.root}/a.ts`, `${host.workspace.root}/${link}`);
    const refused = await saved(host, await applied(host, editReply("latin.txt", "", "a", "b")));
    expect(refused.expect.error_code).toBe("ERR_NON_UTF8_FILE");
    const actions = [
      { kind: "DELETE_DIR", path: "old" },
      { kind: "DELETE_FILE", path: "link" },
      { kind: "CREATE_DIR", path: "new" },
    ];
    expect((await saved(host, await applied(host, replyOf(actions)))).expect.outcome).toBe("applied");
    expect(goldenCodes(host.workspace)).toEqual(new Set(["ERR_NON_UTF8_FILE"]));
  });
});

describe("saving", () => {
  test("twice gives one file, also after a rename, and the same bytes again after a delete", async () => {
    const host = scratchHost({ "a.ts": OLD, [`${FOLDER}/041_notes.md`]: "" });
    const trace = await applied(host, fix());
    const first = await saved(host, trace);
    expect(first.path).toBe(`${FOLDER}/042_change_it.json`);
    const renamed = unwrap(renameGolden(host.workspace, ownGolden(host.workspace, first.path), "../重试 次数.json"));
    expect(renamed).toBe(`${FOLDER}/042_重试_次数.json`);
    expect(unwrap(await saveGolden(host, trace.trace_id))).toMatchObject({ path: renamed, created: false });
    unwrap(deleteGolden(host.workspace, ownGolden(host.workspace, renamed)));
    expect(goldenDigests(host.workspace).size).toBe(0);
    expect((await saved(host, trace, { name: "语".repeat(500) })).text).toBe(first.text);
  });

  test("never overwrites, and neither does a rename", async () => {
    const host = scratchHost({ "a.ts": OLD, "mine.json": "{}", [`${FOLDER}/a.json`]: "a", [`${FOLDER}/b.json`]: "b" });
    const trace = await applied(host, fix());
    expect(await saveGolden(host, trace.trace_id, { out: "mine.json" })).toMatchObject({ code: "ERR_FILE_EXISTS" });
    expect(renameGolden(host.workspace, ownGolden(host.workspace, `${FOLDER}/a.json`), "b").ok).toBe(false);
    expect(["mine.json", `${FOLDER}/a.json`, `${FOLDER}/b.json`].map(host.read)).toEqual(["{}", "a", "b"]);
  });

  test("asks before it keeps a likely secret", async () => {
    const text = `${OLD}const key = "my-own-model-key";\n`;
    const host = scratchHost({ "a.ts": text }, { llm_api_key: "my-own-model-key" });
    const trace = await applied(host, fix(text));
    const refused = await saveGolden(host, trace.trace_id);
    expect(refused).toMatchObject({ code: "ERR_LIKELY_SECRET", message: expect.stringContaining("a.ts, line 3") });
    expect(JSON.stringify(refused)).not.toContain("my-own");
    expect(pathsIn(host)).toEqual([]);
    await saved(host, trace, { keepSecrets: true });
  });

  test("pins what the trace says, so that a run which the engine no longer makes fails at once", async () => {
    const host = scratchHost({ "a.ts": OLD });
    const { trace_id } = await applied(host, fix());
    const file = `.papa-yu/traces/${trace_id}.json`;
    host.write(file, host.read(file).replace(sha256(NEW), "0".repeat(64)));
    expect(unwrap(await saveGolden(host, trace_id))).toMatchObject({ created: true, ok: false });
  });

  test("by default takes the newest run, not the newest file", async () => {
    const host = scratchHost({ "a.ts": OLD });
    expect(newestEndedRun(host.workspace).ok).toBe(false);
    const [older, newer] = [await applied(host, fix()), await applied(host, fix())];
    const rewrite = (trace: Trace) => host.write(`.papa-yu/traces/${trace.trace_id}.json`, JSON.stringify(trace));
    rewrite({ ...older, created_at: "2020-01-01T00:00:00.000Z" });
    rewrite({
      ...older,
      trace_id: "running",
      outcome: "running",
      pid: process.pid,
      created_at: new Date().toISOString(),
    });
    expect(newestEndedRun(host.workspace)).toEqual({ ok: true, value: newer.trace_id });
  });
});

describe("a trace that can't be replayed", () => {
  test("of papa-yu's is saved once, in its format, and passes", async () => {
    const host = scratchHost();
    const samples = new URL("../../traces/fixtures/papa-yu", import.meta.url);
    fs.cpSync(samples, path.join(host.workspace.dataFolder, "traces"), { recursive: true });
    const ids = fs.readdirSync(samples).map((name) => name.replace(".json", ""));
    for (const id of ids.filter((each) => !each.startsWith("online_"))) {
      const result = unwrap(await saveGolden(host, id));
      expect(result).toMatchObject({ kind: "static", mismatch: null });
      expect(Object.keys(JSON.parse(host.read(result.path)))).toEqual(["protocol", "request", "context", "result"]);
      expect(unwrap(await saveGolden(host, id))).toMatchObject({ path: result.path, created: false });
    }
    expect(await saveGolden(host, ids.at(-1) ?? "")).toMatchObject({ code: "ERR_BAD_INPUT" });
    expect(goldenCodes(host.workspace).size).toBe(0);
  });

  test("whose objects are gone is saved as a static fixture", async () => {
    const host = scratchHost({ "a.ts": OLD });
    const { trace_id } = await applied(host, fix("older"));
    fs.rmSync(path.join(host.workspace.dataFolder, "objects"), { recursive: true });
    expect(unwrap(await saveGolden(host, trace_id))).toMatchObject({ kind: "static", ok: true });
  });

  test("with no reply either is refused", async () => {
    const host = scratchHost({ "a.ts": OLD }, { trace_raw: false });
    const { trace_id } = await applied(host, fix());
    expect(await saveGolden(host, trace_id)).toMatchObject({ message: expect.stringContaining("PAPAYU_TRACE_RAW=0") });
  });
});

describe("links", () => {
  test.each(["docs", "docs/golden_traces", FOLDER])(
    "nothing is read or written through %s, if it leads out",
    async (link) => {
      const host = scratchHost({ "a.ts": OLD, "../outside/golden_traces/v3/001_x.json": ownGoldenText("clean_edit") });
      const outside = path.join(host.top, "outside");
      fs.mkdirSync(path.dirname(path.join(host.workspace.root, link)), { recursive: true });
      fs.symlinkSync(path.join(outside, path.relative("docs", link)), path.join(host.workspace.root, link));
      const { trace_id } = await applied(host, fix());
      expect(await saveGolden(host, trace_id)).toMatchObject({ code: "ERR_INVALID_PATH" });
      expect(findGoldens(host.workspace).map(readGolden)).toMatchObject([{ code: "ERR_INVALID_PATH" }]);
      const behind = ownGolden(host.workspace, `${FOLDER}/001_x.json`);
      expect([deleteGolden(host.workspace, behind).ok, renameGolden(host.workspace, behind, "y").ok]).toEqual([
        false,
        false,
      ]);
      expect(fs.readdirSync(path.join(outside, "golden_traces/v3"))).toEqual(["001_x.json"]);
    },
  );

  test("within the workspace are followed, except to a protected file, and a loop ends", () => {
    const host = scratchHost({ "kept.json": ownGoldenText("clean_edit"), ".env": "KEY=1", [`${FOLDER}/big.json`]: "" });
    const at = (name: string) => path.join(host.workspace.root, FOLDER, name);
    fs.truncateSync(at("big.json"), MAX_GOLDEN_BYTES + 1);
    const links = {
      "dangling.json": "gone",
      "env.json": "../../../.env",
      "good.json": "../../../kept.json",
      loop: "..",
    };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, at(name));
    const read = findGoldens(host.workspace).map(readGolden);
    expect(read.map((golden) => golden.ok || golden.code)).toEqual([
      "ERR_UNREADABLE",
      "ERR_IO",
      "ERR_INVALID_PATH",
      true,
    ]);
    unwrap(deleteGolden(host.workspace, ownGolden(host.workspace, `${FOLDER}/good.json`)));
    expect([fs.existsSync(at("good.json")), host.read("kept.json").length > 0]).toEqual([false, true]);
  });

  test("a page's path names a golden, and no other file", () => {
    const host = scratchHost({ "package.json": "{}", [`${FOLDER}/.env`]: "KEY=1" });
    for (const given of [
      "package.json",
      "docs/golden_traces/../../package.json",
      `${host.workspace.root}/package.json`,
    ]) {
      expect(deleteGolden(host.workspace, ownGolden(host.workspace, given))).toMatchObject({ code: "ERR_NOT_FOUND" });
    }
    expect(deleteGolden(host.workspace, ownGolden(host.workspace, `${FOLDER}/.env`)).ok).toBe(false);
    expect(["package.json", `${FOLDER}/.env`].map(host.read)).toEqual(["{}", "KEY=1"]);
  });
});
