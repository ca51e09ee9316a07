import { expect, test } from "vitest";
import { replayTrace } from "../goldens/replay/replay-trace";
import { succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { editAction, editReply, replyOf, requestReply } from "../run/testing/replies";
import { converse } from "../session/testing/conversation";
import { runReadyReply } from "./ready-reply";

const FILES = { "src/a.txt": "one\n", "src/b.txt": "bee\n", "src/c.txt": "sea\n" };

test("in a session, absolute paths that mean the workspace are repaired with no further call, and replay so", async () => {
  const chat = await converse(FILES);
  const inside = `${chat.host.workspace.root}/src/c.txt`;
  const patch = `--- ${inside}\n+++ ${inside}\n@@\n-sea\n+see\n`;
  const reply = replyOf([
    editAction("/src/a.txt", "one\n", "one", "two"),
    { kind: "MOVE_FILE", path: "src/b.txt", to: `${chat.host.workspace.root}/lib/b.txt` },
    { kind: "PATCH_FILE", path: inside, base_sha256: sha256("sea\n"), patch },
  ]);
  expect((await runReadyReply(chat.host, succeed(reply), { source: "apply" })).trace.error_code).toBe(
    "ERR_INVALID_PATH",
  );

  chat.model.reply(reply);
  expect((await chat.say("apply: change them")).steps).toMatchObject([
    { warnings: [expect.stringContaining("`/src/a.txt` as `src/a.txt`")] },
  ]);
  await chat.apply();
  expect(["src/a.txt", "lib/b.txt", "src/c.txt"].map(chat.host.read)).toEqual(["two\n", "bee\n", "see\n"]);
  expect(chat.trace()).toMatchObject({ recovered_by: "local_repair", error_codes: ["ERR_INVALID_PATH"] });
  expect(replayTrace(chat.host.workspace, chat.runId()).verdict).toBe("same");
});

test("with local repair off, the model is asked to mend the path", async () => {
  const chat = await converse(FILES, { local_repair: false });
  chat.model.reply(editReply("/src/a.txt", "one\n", "one", "two"), editReply("src/a.txt", "one\n", "one", "two"));
  await chat.say("apply: change it");
  expect(chat.trace()).toMatchObject({ outcome: "previewed", recovered_by: "repair" });
});

test.each([
  ["TOP/beside.txt", "ERR_INVALID_PATH"],
  ["/src/../../beside.txt", "ERR_INVALID_PATH"],
  ["/elsewhere/a.txt", "ERR_INVALID_PATH"],
  ["ROOT/.env", "ERR_PROTECTED_PATH"],
])("%s still ends the run", async (written, error_code) => {
  const chat = await converse(FILES);
  const path = written.replace("TOP", chat.host.top).replace("ROOT", chat.host.workspace.root);
  chat.model.reply(replyOf([{ kind: "CREATE_FILE", path, content: "x\n" }]));
  await chat.say("apply: make it");
  expect([chat.trace().error_code, chat.model.requests.length]).toEqual([error_code, 1]);
});

test("deleting what the model saw only in part, or never, carries a warning", async () => {
  const long = "line\n".repeat(60);
  const files = { "part.txt": long, "all.txt": long, "never.txt": long, "moved.txt": long, "old/x.txt": long };
  const chat = await converse(files, { context_auto_files: 0 });
  const lines = (path: string, start_line: number, end_line: number) => ({
    type: "read_file",
    path,
    start_line,
    end_line,
  });
  chat.model.reply(
    requestReply(lines("part.txt", 1, 10), lines("all.txt", 1, 30)),
    requestReply(lines("all.txt", 31, 99)),
    replyOf([
      ...["part.txt", "all.txt", "never.txt"].map((path) => ({ kind: "DELETE_FILE", path })),
      { kind: "MOVE_FILE", path: "moved.txt", to: "new.txt" },
      { kind: "DELETE_DIR", path: "old" },
    ]),
  );
  await chat.say("apply: tidy up");
  expect(Object.fromEntries(chat.trace().files.map(({ path, warnings }) => [path, warnings.join()]))).toEqual({
    "part.txt": expect.stringMatching(/only part of part\.txt: 10 of 60 lines.*loses the 50/),
    "all.txt": "",
    "never.txt": expect.stringContaining("has not seen"),
    "moved.txt": "",
    old: expect.stringContaining("1 file in old"),
  });
});
