import { expect, test } from "vitest";
import { editReply, planReply } from "../../run/testing/replies";
import { sessionRows } from "../store/list-sessions";
import { converse } from "../testing/conversation";
import { discardRun } from "./decide";
import { followUp } from "./follow-up";
import { cancelJob } from "./jobs";
import { approvePlan, sendMessage } from "./send-message";

const RETRY = "const tries = 3;\n";
const FILES = { "retry.ts": RETRY };
const raise = (to: number) => editReply("retry.ts", RETRY, "tries = 3", `tries = ${to}`);

test("revisions at a plan and at a preview add to the request, which ends with its change", async () => {
  const chat = await converse(FILES);
  chat.model.reply(planReply(), planReply(), raise(5), raise(7), planReply());
  for (const message of ["raise the tries", "keep it shorter", "да, делай", "apply: seven"]) await chat.say(message);
  await chat.apply();
  expect(chat.trace()).toMatchObject({ outcome: "applied", goal: "raise the tries\n\nkeep it shorter\n\nseven" });

  expect(sendMessage(chat.host, chat.id(), "ok, go ahead")).toMatchObject({ code: "ERR_BAD_INPUT" });
  expect(sendMessage(chat.host, null, "yes please")).toMatchObject({ code: "ERR_BAD_INPUT" });
  await chat.say("add a delay");
  expect(chat.trace().goal).toBe("add a delay");
});

test("Cancel keeps an approved plan, and discarding its preview ends the request", async () => {
  const chat = await converse(FILES);
  const cancel = () => {
    cancelJob(chat.id());
    return new Promise<string>(() => {});
  };
  chat.model.reply(planReply("Make it five."), cancel, raise(5), planReply());
  await chat.say("raise the tries");
  expect((await chat.say("ok")).pending).toEqual({ type: "plan", changed_files: [], is_earlier: true });
  await chat.settle(approvePlan(chat.host, chat.id(), chat.runId()));
  expect(chat.prompt(2)).toBe(chat.prompt(1));
  expect(chat.trace()).toMatchObject({ outcome: "previewed", goal: "raise the tries" });

  expect((await chat.settle(discardRun(chat.host, chat.id(), chat.runId()))).pending).toBeNull();
  await chat.say("add a delay");
  expect(chat.trace().goal).toBe("add a delay");
});

test.each([
  ["what does retry.ts do?", "It holds the number of tries.", true],
  ["tries in retry.ts, wie viele", "NO_CHANGES: Three.", true],
  ["is 3 not too few?", "PLAN: Make it five.", false],
  ["can you raise the tries?", "Make it five.", false],
])("%j, answered with %j, is an answer with nothing to approve: %s", async (message, summary, is_answer) => {
  const chat = await converse(FILES);
  chat.model.reply(planReply(summary));
  expect(await chat.say(message)).toMatchObject({
    steps: [{ is_answer }],
    pending: is_answer ? null : { type: "plan" },
  });
});

test.each([
  ["please fix it", "why does it give up so soon?\n\nplease fix it"],
  ["add a delay", "add a delay"],
])("after an answer, %j has the goal %j", async (message, goal) => {
  const chat = await converse(FILES);
  chat.model.reply(planReply("It tries three times."), planReply());
  await chat.say("why does it give up so soon?");
  expect(sessionRows(chat.host)).toMatchObject([{ status: "answered" }]);
  await chat.say(message);
  expect(chat.trace().goal).toBe(goal);
});

test("a question about a plan leaves the plan and its request as they were", async () => {
  const chat = await converse(FILES);
  chat.model.reply(planReply("Make it five."), planReply("Five is usual."), raise(5));
  await chat.say("raise the tries");
  expect((await chat.say("why five?")).pending).toMatchObject({ type: "plan", is_earlier: true });
  await chat.say("ok");
  expect(chat.trace()).toMatchObject({ outcome: "previewed", goal: "raise the tries" });
  expect(chat.prompt(2).startsWith(chat.prompt(1))).toBe(true);
});

test.each(["the button", "a message"])(
  "after a failed check, %s tells the model its command and output",
  async (way) => {
    const chat = await converse(FILES, { check_command: "echo too $((4 + 5)) many; exit 3" });
    chat.model.reply(raise(9), raise(5));
    await chat.say("apply: raise the tries");
    await chat.apply();
    if (way === "a message") await chat.say("apply: fewer");
    else await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "repair_with_output"));
    expect(chat.prompt()).toMatch(/command: echo too \$\(\(4 \+ 5\)\) many; exit 3\nIt printed:\ntoo 9 many/);
    expect(chat.prompt()).toContain("DRAFT: ");
    expect(chat.view().steps.at(-1)).toMatchObject({ outcome: "previewed" });
  },
);
