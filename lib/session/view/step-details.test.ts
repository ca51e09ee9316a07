import { expect, test } from "vitest";
import { editAction, editReply, replyOf } from "../../run/testing/replies";
import { unwrap } from "../../workspace/testing/scratch";
import { sendReply } from "../moves/send-message";
import { converse } from "../testing/conversation";
import { loadPageView } from "./page-view";
import { changeOf, fileOf, missOf, promptOf } from "./step-details";

const detailOf = (step, path) => fileOf(unwrap(changeOf(step, path, "listed")));

async function previewOf(files: Record<string, string | Uint8Array>, reply: string, settings = {}) {
  const talk = await converse(files, { llm_api_url: null, ...settings });
  await talk.settle(sendReply(talk.host, null, { text: reply }));
  const [step] = talk.session().steps;
  if (!step) throw new Error("The session has no step.");
  return { step, page: unwrap(loadPageView(talk.host, talk.id())) };
}

test("the page's view holds no text of a file, and names the diff that is fetched for it", async () => {
  const text = "-- first\nsecond\n";
  const { step, page } = await previewOf({ "a.sql": text }, editReply("a.sql", text, "-- first", "++ one\n++ two"));
  const detail = detailOf(step, "a.sql");
  expect(detail).toMatchObject({ type: "texts", before: text, after: "++ one\n++ two\nsecond\n" });
  expect(page.steps[0]).toMatchObject({ files: [{ added: 2, removed: 1, version: detail.version }] });
  expect(JSON.stringify(page)).not.toContain("second");
});

test("a folder, a binary file and a very large one are shown by their unified diff", async () => {
  const large = `start\n${"filler\n".repeat(320_000)}`;
  const files = { "old/a.txt": "a\n", "logo.bin": new Uint8Array([0, 255]), "large.txt": large };
  const reply = replyOf([
    { kind: "DELETE_DIR", path: "old" },
    { kind: "DELETE_FILE", path: "logo.bin" },
    editAction("large.txt", large, "start", "begin"),
  ]);
  const { step } = await previewOf(files, reply);
  const expected = { old: "a/old/a.txt", "logo.bin": "a/logo.bin", "large.txt": "-start\n+begin" };
  for (const [path, part] of Object.entries(expected)) {
    expect(detailOf(step, path)).toMatchObject({ type: "diff", diff: expect.stringContaining(part) });
  }
});

test("a final newline that only normalising adds is not painted as a change", async () => {
  const text = "one\r\ntwo";
  const { step } = await previewOf({ "a.txt": text }, editReply("a.txt", text, "one", "1"), { normalize_eol: "lf" });
  expect(detailOf(step, "a.txt")).toMatchObject({ before: "one\r\ntwo\n", after: "1\ntwo\n" });
});

test("a miss comes with its file as it was, and a part that is not there is refused", async () => {
  const { step } = await previewOf({ "a.txt": "one\n" }, editReply("./a.txt", "one\n", "three", "3"));
  expect(unwrap(missOf(step, 0, 0))).toMatchObject({ path: "a.txt", file_text: "one\n", shown: null });
  for (const part of [missOf(step, 0, 1), changeOf(step, "constructor", "listed"), promptOf(step, 0, "full")]) {
    expect(part).toMatchObject({ ok: false, code: "ERR_NOT_FOUND" });
  }
});
