import { expect, test } from "vitest";
import { chunk } from "../../model/testing/stand-in-model";
import { editReply, requestReply } from "../../run/testing/replies";
import { converse } from "../testing/conversation";
import { followUp } from "./follow-up";
import { watchSession } from "./jobs";
import { sendMessage } from "./send-message";

const PLAN = JSON.stringify({ actions: [], summary: "Change the limit." });

test("after an overflow the session offers to send less, and goes on sending less", async () => {
  const lines = Array.from({ length: 2000 }, (_, index) => `limit_${index} = ${index}\n`);
  const chat = await converse({ "a.py": lines.join("") });
  chat.model.reply({ status: 429, body: { error: { message: "Request too large: Limit 3000, Requested 9000" } } });
  expect((await chat.say("Raise limit_7 in a.py")).pending).toMatchObject({ choices: ["send_less", "try_again"] });
  chat.model.reply(PLAN, PLAN);
  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "send_less"));
  await chat.say("Also raise limit_8");
  const [first = 0, ...later] = chat.model.requests.map(({ prompt }) => prompt.length);
  expect(later.map((size) => size < first * 0.7)).toEqual([true, true]);
  expect(chat.prompt(1)).toContain("limit_7 = 7");

  chat.model.reply(PLAN);
  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "send_whole"));
  expect(chat.prompt(3)).toContain(lines.join(""));
});

test("files that the budget cut are sent whole at a click, and stay so for the change", async () => {
  const text = (name) => Array.from({ length: 6000 }, (_, index) => `${name}_${index} = ${index}\n`).join("");
  const files = { "a.py": text("limit"), "b.py": text("quota") };
  const chat = await converse(files);
  const wholeIn = (request) => Object.values(files).map((each) => chat.prompt(request).includes(each));
  chat.model.reply(PLAN, PLAN, editReply("a.py", files["a.py"], "limit_7 = 7", "limit_7 = 8"));
  const [{ whole_chars }] = (await chat.say("Raise limit_7 in a.py and b.py")).steps;
  expect(wholeIn(0)).toContain(false);

  const again = await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "send_whole"));
  expect([wholeIn(1), again.pending?.type, again.steps.at(-1).whole_chars]).toEqual([[true, true], "plan", null]);
  expect(again.steps.at(-1).context.stats.context_total_chars).toBeLessThanOrEqual(whole_chars);
  expect(followUp(chat.host, chat.id(), chat.runId(), "send_whole").ok).toBe(false);
  expect([(await chat.say("ok")).pending?.type, wholeIn(2)]).toEqual(["preview", [true, true]]);
});

test("asking again keeps whole what was whole, and does not recall the run that it repeats", async () => {
  const text = (name) => Array.from({ length: 5000 }, (_, index) => `${name}_${index} = ${index}\n`).join("");
  const files = { "a.py": text("limit"), "b.py": text("quota") };
  const chat = await converse(files);
  const guess = JSON.stringify({ actions: [], summary: "A mere guess." });
  chat.model.reply(requestReply(...Object.keys(files).map((path) => ({ type: "read_file", path }))), guess, PLAN);
  await chat.say("Tidy up");
  await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "send_whole"));
  const held = (request) =>
    [...Object.values(files), "A mere guess."].map((each) => chat.prompt(request).includes(each));
  expect([held(1), held(2)]).toEqual([
    [true, false, false],
    [true, true, false],
  ]);
});

test("a model's reasoning is shown while it thinks", async () => {
  const chat = await converse({});
  let finish = () => {};
  chat.model.reply({
    handle(response) {
      response.write(chunk({ reasoning: "Hm." }));
      finish = () => response.end(chunk({ content: PLAN }, "stop"));
    },
  });
  const started = sendMessage(chat.host, null, "Raise the limit");
  const seen = [];
  watchSession(
    started.value.session_id,
    ({ progress }) => progress?.phase === "thinking" && seen.push(progress) && finish(),
  );
  await chat.settle(started);
  expect(seen).toEqual([{ phase: "thinking", text: "Hm.", chars: 3 }]);
});
