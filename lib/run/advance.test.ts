import { describe, expect, test } from "vitest";
import { entryOfBytes, type Snapshots } from "../engine/snapshot";
import { explainCode } from "../protocol/error-codes";
import { sha256 } from "../protocol/sha256";
import { advance, startRun } from "./advance";
import { emptyContext } from "./context/context";
import { inputDigest, inputLogOf, inputOf } from "./input-log";
import { inputLogSchema } from "./input-log-schema";
import { buildPrompt, promptText } from "./prompts/build-prompt";
import { outcomeOf, protocolsTried, type RunInput, type RunStart, type RunState } from "./run-state";
import { editAction, editReply, patchReply, planReply, replyOf, requestReply } from "./testing/replies";

const FILE = "def f():\n    n = 1\n    return n\n";
const START: RunStart = {
  mode: "apply",
  goal: "raise n",
  opening: "ask",
  protocol: 3,
  model_repair: true,
  local_repair: true,
  fallback_to_v1: true,
  normalize_eol: false,
  force: false,
  anchor_optional: false,
  research: false,
  max_context_rounds: 2,
};
const BUDGET = { max_files: 8, max_file_chars: 20_000, max_total_chars: 120_000, max_research_chars: 8000 };

const good = editReply("a.py", FILE, "n = 1", "n = 2");
const miss = editReply("a.py", FILE, "n = 7", "n = 2", { anchor: "def f" });
const goodPatch = patchReply("a.py", FILE, "    n = 1", "    n = 2");
const badPatch = patchReply("a.py", FILE, "    n = 7", "    n = 2");

type Files = Record<string, string | Uint8Array>;

function snapshotsOf(files: Files, paths: string[], generated = false): Snapshots {
  const entryOf = (file: Files[string] | undefined) =>
    file === undefined ? ({ type: "absent" } as const) : entryOfBytes(Buffer.from(file));
  return Object.fromEntries(paths.map((path) => [path, { real_path: path, generated, entry: entryOf(files[path]) }]));
}

/** Feeds a run its inputs, answering its needs for context and files by itself. A text is a reply. */
function play(
  inputs: (string | RunInput)[],
  start: Partial<RunStart> = {},
  files: Files = { "a.py": FILE },
  generated = false,
) {
  const settle = (from: RunState): RunState => {
    const { waiting } = from;
    if (waiting.for === "context")
      return settle(advance(from, { type: "context", context: from.context, lookups: [] }, 0));
    if (waiting.for !== "files") return from;
    const paths = waiting.targets.map(({ path }) => path);
    return settle(advance(from, { type: "files", snapshots: snapshotsOf(files, paths, generated) }, 0));
  };
  return inputs.reduce(
    (state: RunState, input) =>
      settle(advance(state, typeof input === "string" ? { type: "reply", text: input } : input, 0)),
    settle(startRun({ ...START, ...start }, 0)),
  );
}

const kindsOf = (state: RunState) => state.attempts.map(({ kind }) => kind);
const promptOf = (state: RunState) =>
  promptText(buildPrompt(state, { history: [], remark: null, budget: BUDGET, seen: [] }).messages);
const stale = (text: string): RunInput => ({
  type: "written",
  result: { status: "stale", snapshots: snapshotsOf({ "a.py": text }, ["a.py"]) },
});

describe("a reply's format", () => {
  test("a good reply stops at a preview, and only an accept leads to the write", () => {
    const state = play([good]);
    expect(state.waiting).toMatchObject({ for: "decision", changes: [{ text: FILE.replace("n = 1", "n = 2") }] });
    expect(() => advance(state, { type: "written", result: { status: "applied", check: null } }, 0)).toThrow();
    expect(advance(state, { type: "accept" }, 0).waiting.for).toBe("write");
  });

  test.each([
    ["prose", "apply", "Sure!", "ERR_JSON_PARSE"],
    ["an unknown kind", "apply", replyOf([{ kind: "MOVE", path: "a" }]), "ERR_SCHEMA_VALIDATION"],
    ["no actions", "apply", planReply(), "ERR_APPLY_EMPTY_ACTIONS"],
    ["a plan with actions", "plan", good, "ERR_SCHEMA_VALIDATION"],
  ] as const)("%s is asked for again once, and ends the run the second time", (_, mode, bad, code) => {
    const once = play([bad], { mode });
    expect(kindsOf(once)).toEqual(["initial", "format_repair"]);
    expect(once.events.map(({ event }) => event)).toEqual(["VALIDATION_FAILED", "LLM_RESPONSE_REPAIR_RETRY"]);
    expect(promptOf(once)).toContain(code);
    const twice = play([bad, bad], { mode });
    expect([outcomeOf(twice), twice.error?.code, twice.error_codes]).toEqual(["failed", code, [code]]);
  });

  test("NO_CHANGES, and an edit that changes no byte, both end as no_changes", () => {
    expect(outcomeOf(play([planReply("NO_CHANGES: it is so.")]))).toBe("no_changes");
    expect(outcomeOf(play([editReply("a.py", FILE, "n = 1", "n = 1")]))).toBe("no_changes");
  });

  test("context is given for two rounds, and no third", () => {
    const ask = requestReply({ type: "env" });
    expect(kindsOf(play([ask, ask, ask]))).toEqual(["initial", "context", "context", "format_repair"]);
    expect(promptOf(play([ask, ask]))).toContain("No more context_requests");
    expect(outcomeOf(play([ask, ask, ask], { mode: "plan" }))).toBe("planned");
  });
});

describe("repair and fallback", () => {
  const shifted = editReply("a.py", FILE, "n = 1\nreturn n", "n = 2\nreturn n", { anchor: "def f" });

  test("safe fixes need no model, keep the code, and are marked in the preview", () => {
    const state = play([shifted]);
    expect(state).toMatchObject({
      recovered_by: "local_repair",
      error_codes: ["ERR_EDIT_BEFORE_NOT_FOUND"],
      error: null,
    });
    expect(state.preview?.changes).toMatchObject([
      { text: FILE.replace("n = 1", "n = 2"), notes: [expect.stringContaining("adjusted")] },
    ]);
    expect(kindsOf(play([shifted], { local_repair: false }))).toEqual(["initial", "repair"]);
  });

  test("a repair's prompt has the diagnosis and the real lines, and its reply is previewed", () => {
    const prompt = promptOf(play([miss]));
    expect(prompt).toContain("ERR_EDIT_BEFORE_NOT_FOUND in a.py");
    expect(prompt).toContain("    n = 1");
    const state = play([miss, good]);
    expect(state).toMatchObject({ recovered_by: "repair", repair_attempt: 0, injected_paths: [], fallback: null });
    expect(outcomeOf(state)).toBe("previewed");
  });

  test("a repair's prompt gives the advice of the cause alone, not the code's as well", () => {
    const prompt = promptOf(play([editReply("a.py", FILE, "gone()", "n = 1\n    return n", { anchor: "def f" })]));
    expect(prompt).toContain("cause: already_applied");
    expect(prompt).not.toContain(explainCode("ERR_EDIT_BEFORE_NOT_FOUND")?.cure);
    expect(promptOf(play([good], {}, { "a.py": Uint8Array.of(0xe9, 0x20) }))).toContain("no action can change it");
  });

  test("a repair of a file that is too large to send whole shows the lines around the miss", () => {
    const big = Array.from({ length: 20_000 }, (_, n) => `value_${n + 1} = ${n * 7919};`).join("\n");
    const wrong = editReply("a.py", big, "value_9000 = 0;", "x", { anchor: "value_9000 " });
    const prompt = promptOf(play([wrong], {}, { "a.py": big }));
    for (const line of ["value_8990 ", "value_9010 "]) expect(prompt).toContain(line);
  });

  test("a repaired reply that drops a file carries a warning; one that corrects a path does not", () => {
    const files = { "a.py": FILE, "b.py": FILE };
    const withOther = (path: string) =>
      replyOf([editAction("a.py", FILE, "n = 7", "n = 2"), editAction(path, FILE, "n = 1", "n = 2")]);
    expect(play([withOther("b.py"), good], {}, files).warnings).toEqual([expect.stringMatching(/incomplete: b.py.$/)]);
    expect(play([withOther("nowhere.py"), good], {}, files).warnings).toEqual([]);
  });

  test("APPLY is told the whole of a long plan", () => {
    const summary = `${"Change one more thing. ".repeat(400)}THE LAST STEP`;
    const history = [{ request: "raise n", summary, result: "planned" as const, diff: "" }];
    const { messages } = buildPrompt(play([]), { history, remark: null, budget: BUDGET, seen: [] });
    expect(promptText(messages)).toContain("THE LAST STEP");
  });

  test("a second failure falls back from v3 to v2, and no further", () => {
    const state = play([miss, miss, goodPatch]);
    expect(protocolsTried(state)).toEqual(["v3", "v2"]);
    expect(state).toMatchObject({
      recovered_by: "fallback",
      repair_attempt: 1,
      fallback: { reason: "ERR_EDIT_BEFORE_NOT_FOUND", stage: "apply" },
    });
    expect(promptOf(play([miss, miss]))).toContain("edit protocol v2");
    const failed = play([miss, miss, badPatch]);
    expect([outcomeOf(failed), failed.error?.code, failed.recovered_by]).toEqual([
      "failed",
      "ERR_PATCH_APPLY_FAILED",
      null,
    ]);
  });

  test("v2 falls back to v1 unless that is turned off, and v1 overwrites only what it was shown", () => {
    const text = replyOf([{ kind: "UPDATE_FILE", path: "a.py", content: "n = 2\n" }]);
    const shown = play([badPatch, badPatch, { type: "reply", text, shown_whole: { "a.py": sha256(FILE) } }], {
      protocol: 2,
    });
    expect([protocolsTried(shown), outcomeOf(shown)]).toEqual([["v2", "v1"], "previewed"]);
    const unseen = play([badPatch, badPatch, { type: "reply", text, shown_whole: {} }], { protocol: 2 });
    expect(unseen.error?.code).toBe("ERR_UPDATE_WITHOUT_BASE");
    expect(outcomeOf(play([badPatch, badPatch], { protocol: 2, fallback_to_v1: false }))).toBe("failed");
  });

  test("an engine fault and a file that is not UTF-8 fall back at once", () => {
    const state = play([editReply("a.py", FILE, "n = 1", "n = 2", { op: "insert" })]);
    expect(kindsOf(state)).toEqual(["initial", "fallback"]);
    expect(state).toMatchObject({
      repair_attempt: 0,
      fallback: { reason: "ERR_EDIT_APPLY_FAILED", stage: "validate" },
    });
    expect(play([good], {}, { "a.py": Uint8Array.of(0xe9, 0x20) }).fallback?.reason).toBe("ERR_NON_UTF8_FILE");
  });

  test("a protected path stops the run, even beside a failure that could be repaired", () => {
    const both = replyOf([editAction("a.py", FILE, "n = 7", "n = 2"), { kind: "DELETE_FILE", path: ".env" }]);
    const state = play([both]);
    expect([outcomeOf(state), state.error_codes]).toEqual([
      "failed",
      ["ERR_EDIT_ANCHOR_NOT_FOUND", "ERR_PROTECTED_PATH"],
    ]);
  });

  test("a suspicion stops the run without a repair", () => {
    const state = play([editReply("a.py", FILE, "    n = 1\n    return n", "    # ... as before")]);
    expect([kindsOf(state), state.error?.code]).toEqual([["initial"], "ERR_EDIT_SUSPICIOUS"]);
  });
});

describe("hash injection", () => {
  const changed = `# new\n${FILE}`;

  test("a stale hash gets the fresh block, and is never swapped", () => {
    const state = play([good], {}, { "a.py": changed });
    expect([state.waiting.for, state.injected_paths]).toEqual(["reply", ["a.py"]]);
    expect(promptOf(state)).toContain(`FILE[a.py] (sha256=${sha256(changed)}):\n# new`);
  });

  test("a file that changes after the preview gets a repair of its own, and a new preview", () => {
    const state = play([miss, good, { type: "accept" }, stale(changed)]);
    expect(kindsOf(state)).toEqual(["initial", "repair", "write", "repair"]);
    expect(state.error_codes).toEqual(["ERR_EDIT_BEFORE_NOT_FOUND", "ERR_EDIT_BASE_MISMATCH"]);
    expect([state.injected_paths, state.fallback]).toEqual([["a.py"], null]);
    expect(promptOf(state)).toContain(sha256(changed));
  });

  test("a file that appears where one was to be created makes the preview stale", () => {
    const create = replyOf([{ kind: "CREATE_FILE", path: "a.py", content: "x\n" }]);
    expect(play([create, { type: "accept" }, stale("theirs\n")], {}, {}).error_codes).toEqual(["ERR_PREVIEW_STALE"]);
  });

  test("a wrong hash does not get the model an ignored file that the user never named", () => {
    const state = play([good], {}, { "a.py": `password = "hunter2"\n${FILE}` }, true);
    expect(state.injected_paths).toEqual([]);
    expect(promptOf(state)).not.toContain("hunter2");
    expect(promptOf(state)).toContain("sent only when the user names it");
  });
});

describe("as a value", () => {
  test("advancing leaves the earlier state as it was, and JSON loses nothing of it", () => {
    const before = play([miss]);
    const copy = JSON.parse(JSON.stringify(before));
    const after = advance(before, { type: "reply", text: good }, 5);
    expect(before).toEqual(copy);
    expect(advance(copy, { type: "reply", text: good }, 5)).toEqual(after);
  });

  test("its input log makes the same run again, and holds only the files that were targets", () => {
    const fileOf = (path: string, text: string) => ({
      path,
      text,
      sha256: sha256(text),
      origin: "named" as const,
      ranges: [],
    });
    const context = { ...emptyContext(), files: [fileOf("a.py", FILE), fileOf("other.py", "unrelated")] };
    const inputs: RunInput[] = [
      { type: "context", context, lookups: [] },
      { type: "reply", text: good, warnings: ["A warning."], kept_actions: [0] },
      { type: "files", snapshots: snapshotsOf({ "a.py": FILE }, ["a.py"]) },
      { type: "revise", revisions: [{ path: "a.py", text: "n = 3\n" }] },
      { type: "accept" },
      { type: "written", result: { status: "applied", check: null } },
    ];
    const run = (given: RunInput[], now: number) =>
      given.reduce((state, input) => advance(state, input, now), startRun(START, 0));
    const log = inputLogOf(run(inputs, 1));
    expect(JSON.stringify(log)).not.toContain("unrelated");
    expect(inputDigest(inputLogOf(run(inputs, 99)))).toBe(inputDigest(log));
    // A golden is saved from the log as it is read back, and is tied to its trace by the digest.
    expect(inputDigest(inputLogSchema.parse(log))).toBe(inputDigest(log));
    const replayed = run(inputLogSchema.parse(JSON.parse(JSON.stringify(log))).inputs.map(inputOf), 2);
    expect([outcomeOf(replayed), replayed.preview]).toEqual(["applied", run(inputs, 1).preview]);
  });
});
