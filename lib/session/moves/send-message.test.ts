import { expect, test } from "vitest";
import { sha256 } from "../../protocol/sha256";
import { editReply, planReply, replyOf, requestReply } from "../../run/testing/replies";
import { stepHistory } from "../../runner/undo-run";
import { unwrap } from "../../workspace/testing/scratch";
import type { RunStep } from "../store/session";
import { writeStep } from "../store/session-store";
import { converse } from "../testing/conversation";
import { everythingIn } from "../testing/scratch";
import { acceptPreview, decideMemory, pasteReply, revisePreview } from "./decide";
import { followUp } from "./follow-up";
import { cancelJob } from "./jobs";
import { approvePlan, sendMessage, sendReply } from "./send-message";

const RETRY = "const tries = 3;\r\nconst delay = 100;\r\n";
const FILES = { "src/retry.ts": RETRY };
const raise = (base = RETRY, to = 5) => editReply("src/retry.ts", base, "tries = 3", `tries = ${to}`);
const FAILS_ON_NINE = `node -e "if (require('fs').readFileSync('src/retry.ts', 'utf8').includes('= 9')) { console.log('too many tries'); process.exit(3) }"`;

test("plan, confirm, preview and apply, with one trace a run and its events on stderr", async () => {
  const chat = await converse(FILES);
  chat.model.reply(planReply("Raise it to five."), raise());
  expect((await chat.say("исправь число попыток в src/retry.ts")).pending).toEqual({ type: "plan", changed_files: [] });
  await chat.say("Да!");
  expect(chat.prompt()).toContain("Raise it to five.");
  expect([chat.host.read("src/retry.ts"), chat.trace().outcome]).toEqual([RETRY, "previewed"]);

  await chat.apply();
  expect(chat.host.read("src/retry.ts")).toBe(RETRY.replace("3", "5"));
  const trace = chat.trace();
  expect(trace).toMatchObject({
    outcome: "applied",
    goal: "исправь число попыток в src/retry.ts",
    model: "stand-in",
    protocol_attempts: ["v3"],
    cache_stats: { read_hits: 1, read_misses: 0 },
    files: [
      { path: "src/retry.ts", sha256_before: sha256(RETRY), sha256_after: sha256(chat.host.read("src/retry.ts")) },
    ],
  });
  const events = ["CONTEXT_CACHE_HIT", "LLM_REQUEST_SENT", "LLM_RESPONSE_OK", "PREVIEW_READY", "APPLY_SUCCESS"];
  expect(trace.events.map(({ event }) => event)).toEqual(events);
  for (const event of events) expect(chat.stderr()).toContain(`[${trace.trace_id}] ${event} `);
  expect(chat.trace(0).outcome).toBe("planned");
});

test("APPLY reuses its plan's context, so a file changed since is repaired with its fresh hash, unless it is refreshed", async () => {
  const changed = `// note\r\n${RETRY}`;
  for (const refresh of [false, true]) {
    const chat = await converse(FILES);
    chat.model.reply(planReply(), ...(refresh ? [] : [raise()]), raise(changed));
    await chat.say("fix retry.ts");
    chat.host.write("src/retry.ts", changed);
    expect(chat.view().pending).toEqual({ type: "plan", changed_files: ["src/retry.ts"] });
    await chat.settle(approvePlan(chat.host, chat.id(), chat.runId(), refresh));
    expect(chat.prompt(1)).toContain(`(sha256=${sha256(refresh ? changed : RETRY)})`);
    expect(chat.prompt()).not.toContain(`(sha256=${sha256(RETRY)})`);
    await chat.apply();
    expect(chat.trace()).toMatchObject({ outcome: "applied", repair_injected_sha256: !refresh });
  }
});

test("an accept works once, and only for the very preview, workspace and check that it names", async () => {
  const chat = await converse(FILES);
  chat.model.reply(raise(), raise(RETRY, 7));
  await chat.say("apply: raise src/retry.ts");
  const old = chat.ticket();
  expect(sendMessage(chat.host, chat.id(), "ok")).toMatchObject({ code: "ERR_BAD_INPUT" });
  await chat.say("apply: seven instead");
  expect(chat.prompt()).toContain("+const tries = 5;");
  expect(chat.prompt()).toContain("FILE[src/retry.ts]");
  expect(chat.trace(0).outcome).toBe("discarded");

  const ticket = chat.ticket();
  for (const wrong of [
    old,
    { ...ticket, digest: old.digest },
    { ...ticket, workspace_id: "other" },
    { ...ticket, check: "make" },
  ]) {
    expect(acceptPreview(chat.host, wrong)).toMatchObject({ code: "ERR_PREVIEW_STALE" });
  }
  expect(chat.host.read("src/retry.ts")).toBe(RETRY);
  const first = acceptPreview(chat.host, ticket);
  expect(acceptPreview(chat.host, ticket)).toMatchObject({ code: "ERR_BUSY" });
  await chat.settle(first);
  unwrap(await stepHistory(chat.host.workspace, "undo"));
  expect(chat.trace().undone_at).not.toBeNull();
  expect(acceptPreview(chat.host, ticket)).toMatchObject({ code: "ERR_PREVIEW_STALE" });
  expect(chat.host.read("src/retry.ts")).toBe(RETRY);
});

test("a hand edit makes a new preview, and keeps the file's line endings", async () => {
  const chat = await converse(FILES);
  await chat.settle(sendReply(chat.host, null, { text: raise() }));
  const before = chat.ticket();
  await chat.settle(
    revisePreview(chat.host, before, [{ path: "src/retry.ts", text: "const tries = 6;\nconst delay = 100;\n" }]),
  );
  expect(acceptPreview(chat.host, before)).toMatchObject({ code: "ERR_PREVIEW_STALE" });
  await chat.apply();
  expect(chat.host.read("src/retry.ts")).toBe(RETRY.replace("3", "6"));
  expect(chat.model.requests).toEqual([]);
});

test("a failed check rolls back, and each of the three ways on starts a new run", async () => {
  const chat = await converse(FILES, { check_command: FAILS_ON_NINE });
  chat.model.reply(raise(RETRY, 9), raise(RETRY, 9));
  await chat.say("apply: raise src/retry.ts");
  await chat.apply();
  expect(chat.trace()).toMatchObject({
    outcome: "rolled_back",
    error_code: "ERR_CHECK_FAILED",
    check: { exit_code: 3 },
  });
  expect(chat.host.read("src/retry.ts")).toBe(RETRY);

  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "check_without_change"));
  expect(chat.trace()).toMatchObject({ outcome: "no_changes", check: { passed: true } });
  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "repair_with_output"));
  expect(chat.prompt()).toContain("too many tries");
  await chat.apply();
  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "apply_without_check"));
  expect([chat.trace().outcome, chat.host.read("src/retry.ts")]).toEqual(["applied", RETRY.replace("3", "9")]);
  expect(chat.view().steps).toHaveLength(4);
});

test("Apply anyway overrules a suspicion, and still stops at the preview", async () => {
  const chat = await converse(FILES);
  chat.model.reply(editReply("src/retry.ts", RETRY, "const delay = 100;", "// ... the rest"));
  expect((await chat.say("apply: tidy src/retry.ts")).pending).toEqual({
    type: "choice",
    choices: ["apply_anyway", "repair"],
  });
  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "apply_anyway"));
  expect(chat.host.read("src/retry.ts")).toBe(RETRY);
  await chat.apply();
  expect(chat.host.read("src/retry.ts")).toContain("// ... the rest");
});

test("by copy and paste, later prompts hold only what is new", async () => {
  const chat = await converse({ ...FILES, "lib/other.ts": "export const other = 1;\n" }, { llm_api_url: null });
  const prompt = () => (chat.session().steps.at(-1) as RunStep).run.state.attempts.at(-1)?.prompt;
  const paste = (attempt: number, text: string) =>
    chat.settle(pasteReply(chat.host, chat.id(), chat.runId(), attempt, text));
  expect((await chat.say("fix src/retry.ts")).pending).toMatchObject({ type: "paste", attempt: 0, news_chars: null });
  await paste(0, requestReply({ type: "read_file", path: "lib/other.ts" }));
  expect(prompt()?.news).toContain("FILE[lib/other.ts]");
  expect(prompt()?.news).not.toMatch(/FILE\[src\/retry|edit protocol|REQUEST/);
  expect(pasteReply(chat.host, chat.id(), chat.runId(), 0, planReply())).toMatchObject({ code: "ERR_PREVIEW_STALE" });
  await paste(1, `Here you go:\n\`\`\`json\n${planReply()}\n\`\`\``);
  await chat.say("ok");
  expect(prompt()?.news).toContain("MODE: APPLY");
  expect(prompt()?.news).not.toContain("FILE[");
  await paste(0, raise());
  await chat.apply();
  expect([chat.host.read("src/retry.ts"), chat.model.requests]).toEqual([RETRY.replace("3", "5"), []]);
});

test("cancel discards a run, and a run whose process died at work reads as interrupted", async () => {
  const chat = await converse(FILES);
  let atWork: RunStep | undefined;
  const started = sendMessage(chat.host, null, "fix src/retry.ts");
  const { session_id } = unwrap(started);
  const settled = chat.settle(started);
  chat.model.reply(() => {
    atWork = chat.session().steps[0] as RunStep;
    cancelJob(session_id);
    return new Promise(() => {});
  });
  await settled;
  expect(chat.trace().outcome).toBe("discarded");

  unwrap(writeStep(chat.host.workspace, session_id, atWork as RunStep));
  expect(chat.view()).toMatchObject({
    is_busy: false,
    steps: [{ outcome: "interrupted" }],
    pending: { choices: ["try_again"] },
  });
  expect(chat.trace().outcome).toBe("interrupted");
});

test("memory is stored on a click or with autopatch, reaches the next prompt, and sets no check", async () => {
  const reply = JSON.stringify({
    actions: [],
    summary: "Plan.",
    memory_patch: { project: { default_test_command: "make it-so" } },
  });
  for (const memory_autopatch of [false, true]) {
    const chat = await converse(FILES, { memory_autopatch });
    chat.model.reply(reply, raise());
    const [step] = (await chat.say("fix src/retry.ts")).steps;
    expect(step).toMatchObject({ memory: { status: memory_autopatch ? "stored" : "offered" } });
    expect(decideMemory(chat.host, chat.id(), chat.runId(), true).ok).toBe(!memory_autopatch);
    await chat.say("apply: go on");
    expect(chat.prompt()).toMatch(/PROJECT_MEMORY:\n.*make it-so/);
    expect(chat.ticket().check).toBeNull();
  }
});

test("with raw text off, no trace holds any; with tracing off, nothing is written; no key is ever stored", async () => {
  const marked = "const tries = 3; // FILEWORD\n";
  const miss = replyOf(
    JSON.parse(editReply("a.ts", marked, "tries = 4; // FILEWORD", "REPLYWORD")).actions,
    "REPLYWORD",
  );
  const chat = await converse({ "a.ts": marked }, { trace_raw: false, llm_api_key: "sk-KEYWORD" });
  chat.model.reply(miss, editReply("a.ts", marked, "tries = 3", "tries = REPLYWORD"));
  await chat.say("apply: PROMPTWORD in a.ts");
  await chat.apply();
  expect(chat.trace()).toMatchObject({ outcome: "applied", recovered_by: "repair", input_log: null });
  expect(everythingIn(chat.host.workspace.dataFolder)).not.toMatch(/FILEWORD|REPLYWORD|PROMPTWORD/);
  expect(everythingIn(chat.host.top) + chat.stderr()).not.toContain("KEYWORD");

  const silent = await converse(FILES, { trace: false });
  await silent.settle(sendReply(silent.host, null, { text: raise() }));
  await silent.apply();
  expect(everythingIn(silent.host.workspace.root)).toBe(RETRY.replace("3", "5"));
});
