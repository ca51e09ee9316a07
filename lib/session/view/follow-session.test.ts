import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { succeed } from "../../protocol/result";
import { startJob } from "../moves/jobs";
import { converse } from "../testing/conversation";
import { followSession, type PageNews } from "./follow-session";

const PATIENCE = { timeout: 15_000 };

async function followed() {
  const talk = await converse({ "a.txt": "one\n" }, { llm_api_url: null });
  await talk.say("fix a.txt");
  const news: PageNews[] = [];
  onTestFinished(
    followSession(
      () => succeed(talk.host),
      talk.id(),
      (item) => news.push(item),
    ),
  );
  const folder = path.join(talk.host.workspace.stateFolder, "sessions", talk.id());
  const rewrite = (name: string, change: object) => {
    const file = path.join(folder, `${name}.json`);
    fs.writeFileSync(`${file}.new`, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, "utf8")), ...change }));
    fs.renameSync(`${file}.new`, file);
  };
  return { talk, news, rewrite };
}

test("a burst of progress is sent as its latest state, without terminal codes", async () => {
  const { talk, news } = await followed();
  expect(news).toMatchObject([{ type: "view", view: { pending: { type: "paste" } } }]);
  let finish = () => {};
  startJob(talk.id(), async (job) => {
    await expect.poll(() => news.at(-1), PATIENCE).toMatchObject({ view: { is_busy: true } });
    for (let count = 1; count <= 500; count++) job.report({ phase: "check", text: `\u001b[32m${count}`, chars: count });
    await new Promise<void>((resolve) => {
      finish = resolve;
    });
  });
  const progress = () => news.filter(({ type }) => type === "progress");
  await expect
    .poll(progress, PATIENCE)
    .toEqual([{ type: "progress", progress: { phase: "check", text: "500", chars: 500 } }]);
  finish();
  await expect.poll(() => news.at(-1), PATIENCE).toMatchObject({ view: { is_busy: false } });
});

test("another process's work is noticed, and a damaged step is reported", async () => {
  const { talk, news, rewrite } = await followed();
  const runId = talk.runId();
  rewrite(runId, { pid: process.ppid });
  await expect.poll(() => news.at(-1), PATIENCE).toMatchObject({ view: { is_busy: true, progress: null } });
  rewrite(runId, { pid: null, run: { state: {} } });
  await expect.poll(() => news.at(-1), PATIENCE).toMatchObject({ problem: { code: "ERR_UNREADABLE" } });
});

test("a page is told when another folder has been opened", async () => {
  const { talk } = await followed();
  const { host } = await converse({});
  const news: PageNews[] = [];
  followSession(
    () => succeed(host),
    talk.id(),
    (item) => news.push(item),
  )();
  const message = expect.stringContaining(`\`${host.workspace.root}\`, which is open now`);
  expect(news).toEqual([{ type: "problem", problem: { code: "ERR_NOT_FOUND", message } }]);
});
