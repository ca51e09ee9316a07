import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { replayTrace } from "../../goldens/replay/replay-trace";
import { saveGolden } from "../../goldens/save/save-golden";
import { sha256 } from "../../protocol/sha256";
import { previewedFiles } from "../../run/preview";
import { editAction, editReply, planReply, replyOf, requestReply } from "../../run/testing/replies";
import { stepHistory } from "../../runner/undo-run";
import { unwrap } from "../../workspace/testing/scratch";
import { converse } from "../testing/conversation";
import { loadPageView } from "../view/page-view";
import { discardRun, restoreDraft, revisePreview } from "./decide";
import { followUp } from "./follow-up";
import { cancelJob } from "./jobs";
import { previewMendedStep, sendMessage, sendReply } from "./send-message";

const A = "one\nlimit = 1\nthree\nfour\nfive\n";
const FILES = { "a.txt": A, "b.txt": "b\n" };
const TYPED = "one\nlimit = 50\nby hand\nthree\nfour\nfive\n";
const CHOICES = [
  { path: "a.txt", text: TYPED },
  { path: "b.txt", drop: true },
];
const shout = editAction("b.txt", "b\n", "b", "B");
const both = (limit) => replyOf([editAction("a.txt", A, "limit = 1", `limit = ${limit}`), shout], "Shouts in b.");

async function atPreview(settings = {}) {
  const chat = await converse(FILES, settings);
  chat.model.reply(both(50));
  await chat.say("apply: change a.txt and b.txt");
  return {
    ...chat,
    revise: (revisions) => chat.settle(revisePreview(chat.host, chat.ticket(), revisions)),
    files: () => Object.keys(FILES).map(chat.host.read),
    async expectReplay() {
      const { id } = chat.view().steps.at(-1);
      expect(replayTrace(chat.host.workspace, id)).toMatchObject({ verdict: "same", note: null });
      expect(unwrap(await saveGolden(chat.host, id))).toMatchObject({ ok: true, kind: "replay" });
    },
  };
}

test("the repair of a failed check edits the draft, choices and all, and one Undo takes all of it back", async () => {
  const chat = await atPreview({ check_command: "! grep -q 50 a.txt" });
  await chat.revise(CHOICES);
  expect((await chat.apply()).draft).toMatchObject({ has_failed: true });
  chat.model.reply(editReply("a.txt", TYPED, "50", "5"));
  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "repair_with_output"));
  expect(chat.prompt()).toContain(`FILE[a.txt] (sha256=${sha256(TYPED)}):\n${TYPED}`);
  expect(chat.prompt()).not.toContain("Shouts");
  await chat.apply();
  expect(chat.files()).toEqual([TYPED.replace("50", "5"), "b\n"]);
  await chat.expectReplay();
  unwrap(await stepHistory(chat.host.workspace, "undo"));
  expect(chat.files()).toEqual([A, "b\n"]);
});

test("a reply against the disk replaces a file's draft, but is stale where the user has made a choice", async () => {
  const chat = await atPreview();
  chat.model.reply(both(7), both(8), editReply("a.txt", TYPED, "50", "8"));
  await chat.say("apply: make it seven");
  expect(previewedFiles(chat.session().steps.at(-1).run.state).map(({ diff }) => diff)).toEqual([
    expect.stringContaining("+limit = 7"),
    expect.stringContaining("+B"),
  ]);
  await chat.revise(CHOICES.slice(0, 1));
  await chat.say("apply: make it eight");
  await chat.apply();
  expect(chat.trace()).toMatchObject({ error_codes: ["ERR_EDIT_BASE_MISMATCH"], repair_injected_paths: ["a.txt"] });
  expect(chat.files()).toEqual([TYPED.replace("50", "8"), "B\n"]);
  await chat.expectReplay();
});

test("a question, a plan, a cancel and a failure keep the draft; Discard ends it, and can be taken back", async () => {
  const chat = await atPreview();
  await chat.revise(CHOICES.slice(1));
  chat.model.reply(planReply("Because."), planReply(), "no JSON", "no JSON");
  await chat.say("why fifty?");
  await chat.say("make it seven");
  // Typing neither shows as a step, nor ends the plan.
  expect(await chat.revise(CHOICES.slice(0, 1))).toMatchObject({ pending: { type: "plan" }, steps: { length: 3 } });
  await chat.say("ok");
  const started = sendMessage(chat.host, chat.id(), "apply: never mind");
  cancelJob(chat.id());
  expect((await chat.settle(started)).draft.files).toMatchObject([
    { sha256_after: sha256(TYPED) },
    { is_unchanged: true },
  ]);

  expect((await chat.settle(discardRun(chat.host, chat.id(), chat.runId()))).draft).toBeNull();
  await chat.settle(restoreDraft(chat.host, chat.id(), chat.runId()));
  await chat.revise([{ path: "b.txt" }]);
  await chat.apply();
  expect([chat.files(), chat.view().draft]).toEqual([[TYPED, "B\n"], null]);
  await chat.expectReplay();
});

test("with everything unticked the draft waits on, and nothing can be applied", async () => {
  const chat = await atPreview();
  await chat.revise(Object.keys(FILES).map((name) => ({ path: name, drop: true })));
  expect(loadPageView(chat.host, chat.id()).value.draft.files).toMatchObject([{ is_unchanged: true }, { added: 0 }]);
  await expect(chat.apply()).rejects.toThrow(/Nothing is left/);
  await chat.revise([{ path: "b.txt" }]);
  await chat.apply();
  expect(chat.files()).toEqual([A, "B\n"]);
  expect(chat.trace().attempts.map(({ kind }) => kind)).toEqual(["initial", "revision"]);
});

test("a change on disk is merged with the user's typing, or repaired where they overlap", async () => {
  const chat = await atPreview();
  await chat.revise(CHOICES.slice(0, 1));
  chat.host.write("a.txt", `${A}outside\n`);
  expect((await chat.apply()).pending.type).toBe("preview");
  expect(chat.model.requests).toHaveLength(1);

  const overlapping = `${A.replace("limit = 1", "limit = 2 # mine")}outside\n`;
  chat.host.write("a.txt", overlapping);
  chat.model.reply(editReply("a.txt", overlapping, "2 # mine", "50 # mine\nby hand"));
  await chat.apply();
  expect(chat.prompt()).toMatch(/their part has left it[\s\S]*\+by hand/);
  expect((await chat.apply()).steps.at(-1).warnings).toEqual([expect.stringContaining("as you had it is kept in")]);
  expect(chat.files()).toEqual([`${TYPED.replace("50", "50 # mine")}outside\n`, "B\n"]);
  await chat.expectReplay();
});

test("typing that overlaps a change on disk is kept in a file, even if the model leaves it out", async () => {
  const chat = await atPreview();
  await chat.revise(CHOICES.slice(0, 1));
  chat.host.write("a.txt", A.replace("limit = 1", "limit = 2"));
  chat.model.reply(replyOf([], "NO_CHANGES: nothing to do."));
  const [warning] = (await chat.apply()).steps.at(-1).warnings;
  expect(fs.readFileSync(warning.split("is kept in ")[1], "utf8")).toBe(TYPED);
  await chat.apply();
  await chat.expectReplay();
});

test("a save that did not start from its file's stored revision is refused", async () => {
  const chat = await atPreview();
  const save = (revision, seen) => chat.settle(revisePreview(chat.host, chat.ticket(), [revision], seen));
  const [first, second] = [CHOICES[0], { path: "a.txt", text: "second tab\n" }];
  await save(first, []);
  await save(CHOICES[1], []);
  await save(first, []);
  await expect(async () => save(second, [])).rejects.toThrow(/Another tab has changed a.txt/);
  await save(second, [first]);
  await chat.apply();
  expect(chat.files()).toEqual(["second tab\n", "b\n"]);
});

test("a repair that sends one file of two keeps the other, and one that drops the failed file is doubted", async () => {
  const chat = await converse(FILES);
  const missing = replyOf([editAction("a.txt", A, "no such line", "x"), shout]);
  chat.model.reply(missing, editReply("a.txt", A, "limit = 1", "limit = 2"));
  expect((await chat.say("apply: change a.txt and b.txt")).draft).toMatchObject({ files: { length: 2 }, doubts: [] });
  await chat.settle(discardRun(chat.host, chat.id(), chat.runId()));
  chat.model.reply(missing, replyOf([shout]));
  expect((await chat.say("apply: again")).draft.doubts).toEqual([expect.stringContaining("incomplete: a.txt.")]);
});

test("a repair with nothing to change keeps the rest of its reply, and the rest of the draft", async () => {
  const nothing = replyOf([], "NO_CHANGES: a.txt is right as it is.");
  const rest = { files: [{ path: "b.txt" }], doubts: [expect.stringContaining("incomplete: a.txt.")] };
  const missed = await converse(FILES);
  missed.model.reply(replyOf([editAction("a.txt", A, "no such line", "x"), shout]), nothing);
  expect((await missed.say("apply: change a.txt and b.txt")).draft).toMatchObject(rest);

  const chat = await atPreview();
  await chat.revise([{ path: "b.txt", text: "by hand\n" }]);
  chat.host.write("a.txt", A.replace("= 1", "= 2"));
  chat.model.reply(nothing);
  expect((await chat.apply()).draft).toMatchObject(rest);
  await chat.apply();
  expect(chat.files()).toEqual([A.replace("= 1", "= 2"), "by hand\n"]);
  await chat.expectReplay();
});

test("typing in a new file is still the user's choice once the file has moved", async () => {
  const chat = await atPreview();
  const create = (path) => replyOf([{ kind: "CREATE_FILE", path, content: "new\n" }]);
  chat.model.reply(create("c.txt"), replyOf([{ kind: "MOVE_FILE", path: "c.txt", to: "d.txt" }]));
  await chat.say("apply: add c.txt");
  await chat.revise([{ path: "c.txt", text: "by hand\n" }]);
  await chat.say("apply: call it d.txt");
  chat.model.reply(create("d.txt"), editReply("d.txt", "by hand\n", "hand", "hand, too"));
  await chat.say("apply: add to it");
  await chat.apply();
  expect(chat.host.read("d.txt")).toBe("by hand, too\n");
});

test.each([
  ["moved", { kind: "MOVE_FILE", path: "a.txt", to: "b.txt" }],
  ["made", { kind: "CREATE_DIR", path: "b.txt" }],
])("deleting what was %s onto a freed path does not bring the first file back", async (_, onto) => {
  const chat = await converse(FILES);
  const remove = (kind) => ({ kind, path: "b.txt" });
  for (const action of [remove("DELETE_FILE"), onto, remove(onto.to ? "DELETE_FILE" : "DELETE_DIR")]) {
    chat.model.reply(replyOf([action]));
    await chat.say("apply: go on");
  }
  await chat.apply();
  expect(fs.readdirSync(chat.host.workspace.root).filter((name) => name.endsWith(".txt"))).toEqual(
    onto.to ? [] : ["a.txt"],
  );
});

test("a message gets the failed check's output, also after the draft was discarded and restored", async () => {
  const chat = await atPreview({ check_command: "echo $((6 * 7)) failures; false" });
  await chat.apply();
  await chat.settle(discardRun(chat.host, chat.id(), chat.runId()));
  await chat.settle(restoreDraft(chat.host, chat.id(), chat.runId()));
  chat.model.reply(editReply("b.txt", "B\n", "B", "C"), planReply());
  await chat.say("apply: make the check pass");
  expect(chat.prompt()).toMatch(/It printed:\n42 failures/);
  await chat.say("and now plan more");
  expect(chat.session().steps.at(-1).remark).toBeNull();
});

test("several misses of one reply are settled by hand, one after another, with no model call", async () => {
  const chat = await converse(FILES);
  const [first, second] = [editAction("a.txt", A, "no such line", "x"), editAction("b.txt", "b\n", "nor this", "x")];
  chat.model.reply(replyOf([first, second]), { status: 401, body: {} });
  await chat.say("apply: change a.txt and b.txt");
  const mended = editAction("a.txt", A, "limit = 1", "limit = 2");
  const view = await chat.settle(previewMendedStep(chat.host, chat.id(), chat.runId(), 0, [mended, second]));
  expect(view.steps.at(-1).attempts).toMatchObject([{ failures: [{ path: "b.txt" }] }]);
  await chat.settle(previewMendedStep(chat.host, chat.id(), chat.runId(), 0, [mended, shout]));
  expect([chat.view().draft.files.length, chat.model.requests.length]).toEqual([2, 2]);
});

test("reads, searches and listings show the draft", async () => {
  const chat = await converse({ "old/a.txt": A });
  const created = { kind: "CREATE_FILE", path: "new/made.txt", content: "a needle\n" };
  chat.model.reply(replyOf([{ kind: "MOVE_FILE", path: "old", to: "new" }]), replyOf([created]));
  await chat.say("apply: rename the folder");
  await chat.say("apply: add a file");
  const requests = [
    { type: "search", query: "needle" },
    { type: "read_file", path: "new" },
  ];
  chat.model.reply(requestReply(...requests), planReply());
  await chat.say("what is there?");
  expect(chat.prompt()).toMatch(/1 matching line in 1 file[\s\S]*new\/a.txt\nnew\/made.txt/);
});

test("any series of turns, applied as one draft, leaves what they leave when each is applied by itself", async () => {
  const start = { "d/a.txt": "a\n", "d/s/b.txt": "b\n", "c.txt": "c\n" };
  const file = fc.constantFrom("d/a.txt", "d/s/b.txt", "c.txt", "e/a.txt", "d/n.txt", "e/s/b.txt");
  const folder = fc.constantFrom("d", "e", "d/s");
  const wish = fc.oneof(
    fc.record({ kind: fc.constantFrom("EDIT_FILE", "CREATE_FILE", "DELETE_FILE"), path: file }),
    fc.record({ kind: fc.constant("MOVE_FILE"), path: file, to: file }),
    fc.record({ kind: fc.constant("MOVE_FILE"), path: folder, to: folder }),
    fc.record({ kind: fc.constant("DELETE_DIR"), path: folder }),
  );
  const filesIn = ({ host }) => {
    const { root } = host.workspace;
    const names = fs.readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".txt"));
    return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(root, name), "utf8")]));
  };
  const settings = { llm_api_url: null, trace: false };
  const property = fc.asyncProperty(fc.array(wish, { minLength: 10, maxLength: 16 }), async (wishes) => {
    const [each, drafted] = [await converse(start, settings), await converse(start, settings)];
    const send = (chat, action) => chat.settle(sendReply(chat.host, chat.id() || null, { text: replyOf([action]) }));
    for (const [index, action] of wishes.entries()) {
      const text = filesIn(each)[action.path];
      const edit = action.kind === "EDIT_FILE" && text && editAction(action.path, text, text, `${text}${index}\n`);
      const whole = edit || { ...action, ...(action.kind === "CREATE_FILE" && { content: `new ${index}\n` }) };
      if ((await send(each, whole)).pending?.type !== "preview") continue;
      await each.apply();
      expect((await send(drafted, whole)).steps.at(-1).attempts[0].failures).toEqual([]);
    }
    if (drafted.id() && drafted.view().draft) expect((await drafted.apply()).steps.at(-1).outcome).toBe("applied");
    expect(filesIn(drafted)).toEqual(filesIn(each));
  });
  await fc.assert(property, { seed: 25, numRuns: Number(process.env.RUNS ?? 12) });
});

test("a stale patch that has only a position is not placed by it under the new hash", async () => {
  const chat = await converse({ "a.txt": "top\none\ntwo\n" });
  const patchFor = (base) =>
    replyOf([{ kind: "PATCH_FILE", path: "a.txt", base_sha256: sha256(base), patch: "@@ -1,0 +2 @@\n+after one\n" }]);
  chat.model.reply(patchFor("one\ntwo\n"), patchFor("top\none\ntwo\n"), patchFor("top\none\ntwo\n"));
  const [step] = (await chat.say("apply: add to a.txt")).steps;
  expect(step.attempts[0].failures[0].message).toContain("would not apply");
  expect(step).toMatchObject({ outcome: "failed", error: { code: "ERR_PATCH_APPLY_FAILED" } });
});

test("a new empty file adds and removes no line", async () => {
  const chat = await converse({});
  chat.model.reply(replyOf([{ kind: "CREATE_FILE", path: "__init__.py", content: "" }]));
  await chat.say("apply: make a package");
  expect(loadPageView(chat.host, chat.id()).value.steps[0].files).toMatchObject([{ added: 0, removed: 0 }]);
});
