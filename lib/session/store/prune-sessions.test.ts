import fs from "node:fs";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { editReply, planReply } from "../../run/testing/replies";
import { diskUse, sessionsFolder } from "../../traces/disk-use";
import { unwrap } from "../../workspace/testing/scratch";
import { acceptPreview } from "../moves/decide";
import { cancelJob, whenIdle } from "../moves/jobs";
import { sendMessage } from "../moves/send-message";
import { converse } from "../testing/conversation";
import { pruneWorkspace } from "./prune-sessions";
import { listSessionRecords, writeStep } from "./session-store";

const FILE = "one\n".padEnd(5000, "filler\n");

afterEach(() => vi.useRealTimers());

test("old sessions go, as counted beforehand, but none that is at work, waits or can't be read", async () => {
  const chat = await converse({ "a.txt": FILE });
  const { host } = chat;
  const { workspace } = host;
  const start = async (message: string, reply = planReply()) => {
    chat.model.reply(reply);
    await chat.settle(sendMessage(host, null, message));
  };
  const leaveTo = (pid: number) => unwrap(writeStep(workspace, chat.id(), { ...chat.session().steps[0], pid }));

  await start("ended a.txt");
  await start("its process died");
  leaveTo(2 ** 30);
  await start("at work in a terminal");
  leaveTo(process.ppid);
  await start("of a newer release");
  fs.writeFileSync(path.join(sessionsFolder(workspace), chat.id(), `${chat.runId()}.json`), '{"format": 99}');
  await chat.settle(sendMessage({ ...host, settings: { ...host.settings, llm_api_url: null } }, null, "needs a paste"));
  await start("apply: waits in a.txt", editReply("a.txt", FILE, "one", "two"));
  const ticket = chat.ticket();
  chat.model.reply(() => new Promise(() => {}));
  const working = unwrap(sendMessage(host, null, "at work here")).session_id;
  await vi.waitUntil(() => chat.model.requests.length === 6, { timeout: 10_000 });

  expect(unwrap(await pruneWorkspace(workspace, 30)).sessions).toEqual({ count: 0, bytes: 0 });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31 * 86_400_000 });
  const before = (await diskUse(workspace)).sessions;
  const { sessions } = unwrap(await pruneWorkspace(workspace, 30, true));
  expect((await diskUse(workspace)).sessions).toEqual(before);
  expect(unwrap(await pruneWorkspace(workspace, 30)).sessions).toEqual(sessions);
  expect((await diskUse(workspace)).sessions).toEqual({ count: 5, bytes: before.bytes - sessions.bytes });
  const titles = listSessionRecords(workspace).map(({ title }) => title);
  expect([sessions.count, titles.sort()]).toEqual([
    2,
    ["at work here", "at work in a terminal", "needs a paste", "of a newer release", "waits in a.txt"],
  ]);

  cancelJob(working);
  await whenIdle(working);
  await chat.settle(acceptPreview(host, ticket));
  expect(host.read("a.txt")).toBe(FILE.replace("one", "two"));
});
