import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { editReply } from "../../run/testing/replies";
import { followUp } from "../moves/follow-up";
import { converse } from "../testing/conversation";
import { sessionRows } from "./list-sessions";
import { loadSession } from "./load-session";

test("a check that was run alone leaves its session listed as rolled back", async () => {
  const chat = await converse({ "a.txt": "one\n" }, { check_command: "exit 1" });
  chat.model.reply(editReply("a.txt", "one\n", "one", "two"));
  await chat.say("apply: fix a.txt");
  await chat.apply();
  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "check_without_change"));
  expect(sessionRows(chat.host)).toMatchObject([{ status: "rolled_back" }]);
});

test.each(["start", "waiting", "attempts"])("a step without its %s is named, and the list still shows", async (key) => {
  const chat = await converse({ "a.txt": "one\n" }, { llm_api_url: null });
  await chat.say("fix a.txt");
  const file = path.join(chat.host.workspace.stateFolder, "sessions", chat.id(), `${chat.runId()}.json`);
  const step = JSON.parse(fs.readFileSync(file, "utf8"));
  delete step.run.state[key];
  fs.writeFileSync(file, JSON.stringify(step));
  expect(sessionRows(chat.host)).toMatchObject([{ status: "unknown" }]);
  expect(loadSession(chat.host, chat.id())).toMatchObject({ message: expect.stringContaining(file) });
});
