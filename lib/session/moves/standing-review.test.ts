import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { replayTrace } from "../../goldens/replay/replay-trace";
import { sha256 } from "../../protocol/sha256";
import { editAction, planReply, replyOf } from "../../run/testing/replies";
import { converse } from "../testing/conversation";
import { loadPageView } from "../view/page-view";
import { discardRun, keepRevisions, revisePreview } from "./decide";
import { followUp } from "./follow-up";

const FILES = { "a.txt": "one\nlimit = 1\nthree\n", "b.txt": "b\n" };
const CHOICES = [
  { path: "a.txt", text: "one\nlimit = 50\nby hand\nthree\n" },
  { path: "b.txt", drop: true },
];
const both = (limit) =>
  replyOf(
    [editAction("a.txt", FILES["a.txt"], "limit = 1", `limit = ${limit}`), editAction("b.txt", "b\n", "b", "B")],
    "Raises the limit, and capitalises b.",
  );

async function atPreview(settings = {}) {
  const chat = await converse(FILES, settings);
  chat.model.reply(both(50));
  await chat.say("apply: change a.txt and b.txt");
  const file = (name) => path.join(chat.host.workspace.root, name);
  return {
    ...chat,
    revise: (revisions) => chat.settle(revisePreview(chat.host, chat.ticket(), revisions)),
    read: (name) => fs.readFileSync(file(name), "utf8"),
    write: (name, text) => fs.writeFileSync(file(name), text),
  };
}

test("the repair of a failed check keeps the user's choices, and nothing claims what was left out", async () => {
  const chat = await atPreview({ check_command: "! grep -q 50 a.txt" });
  await chat.revise(CHOICES);
  await chat.apply();
  chat.model.reply(both(5), planReply());
  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "repair_with_output"));
  const { steps } = await chat.apply();
  expect([chat.read("a.txt"), chat.read("b.txt")]).toEqual(["one\nlimit = 5\nby hand\nthree\n", "b\n"]);

  const summary = "Changed in review: `a.txt` edited by hand; `b.txt` left out.";
  expect(steps.at(-1)).toMatchObject({ outcome: "applied", summary, warnings: [] });
  expect(chat.trace().summary).toBe(summary);
  expect(replayTrace(chat.host.workspace, chat.runId()).verdict).toBe("same");
  await chat.say("what next in a.txt");
  expect(chat.prompt()).toContain(summary);
  expect(chat.prompt()).not.toContain("capitalises");
});

test("choices outlast a plan in between, and end with Discard", async () => {
  const chat = await atPreview();
  await keepRevisions(chat.host, chat.ticket(), CHOICES);
  chat.model.reply(planReply(), both(7), both(7));
  await chat.say("make it seven");
  expect((await chat.say("ok")).steps.at(-1).files).toMatchObject([{ diff: expect.stringContaining("7\n+by hand") }]);
  await chat.settle(discardRun(chat.host, chat.id(), chat.runId()));
  expect((await chat.say("apply: again")).steps.at(-1).files).toHaveLength(2);
});

test("a hand edit that the next proposal overwrites is quoted", async () => {
  const chat = await atPreview();
  await chat.revise([{ path: "a.txt", text: "one\nlimit = 51\nthree\n" }]);
  chat.model.reply(both(7));
  const { steps } = await chat.say("apply: make it seven");
  expect(steps.at(-1).warnings).toEqual([expect.stringContaining("+ limit = 51")]);
  await chat.apply();
  expect(chat.read("a.txt")).toBe("one\nlimit = 7\nthree\n");
});

test("an untick can be taken back after an update, so a revision must leave something", async () => {
  const chat = await atPreview();
  await chat.revise([{ path: "b.txt", drop: true }]);
  expect(loadPageView(chat.host, chat.id()).value.review.files.map((file) => file.path)).toEqual(["a.txt", "b.txt"]);
  const nothing = Object.keys(FILES).map((name) => ({ path: name, drop: true }));
  expect(revisePreview(chat.host, chat.ticket(), nothing)).toMatchObject({ code: "ERR_BAD_INPUT" });
  expect((await chat.revise([])).steps[0].summary).toContain("capitalises");
  await chat.apply();
  expect(chat.read("b.txt")).toBe("B\n");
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
