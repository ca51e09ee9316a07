import { expect, onTestFinished, test } from "vitest";
import { deleteNote, keepNote, readNotes } from "../../research/notes";
import { startStandInTavily, tavilyError } from "../../research/testing/stand-in-tavily";
import { editReply, planReply } from "../../run/testing/replies";
import type { Settings } from "../../settings/settings";
import { unwrap } from "../../workspace/testing/scratch";
import { sendMessage } from "../moves/send-message";
import { converse } from "../testing/conversation";
import { keepAsNote, pasteAnswer, researchAgain, researchFor, takeAsContext } from "./research-moves";

const FILE = `delay = 100\n${"# padding\n".repeat(100)}`;
const PAGE = { url: "https://docs.example/jitter", title: "Jitter", content: "Use full jitter." };
const NEEDS = planReply("NEEDS_ONLINE_RESEARCH: backoff jitter");
const ANSWER = JSON.stringify({ answer_md: "Full jitter is best for backoff.", confidence: 0.8, sources: [PAGE] });
const EDIT = editReply("a.py", FILE, "delay = 100", "delay = jitter(100)");

async function withResearch(settings: Partial<Settings> = {}) {
  const tavily = await startStandInTavily();
  onTestFinished(() => tavily.close());
  const research = { online_research: true, tavily_api_key: "tvly-test", tavily_api_url: tavily.url };
  return { tavily, chat: await converse({ "a.py": FILE }, { ...research, ...settings }) };
}

test("research is offered, runs on a click, and reaches the next prompts together with its note", async () => {
  const { chat, tavily } = await withResearch();
  chat.model.reply(NEEDS, ANSWER, planReply(), EDIT);
  tavily.reply([PAGE]);
  expect((await chat.say("add jitter to the backoff in a.py")).research_offer).toEqual({
    query: "backoff jitter",
    blocker: null,
  });
  expect(tavily.requests).toEqual([]);

  const { steps } = await chat.settle(researchFor(chat.host, chat.id(), chat.runId(), "backoff jitter"));
  const online = steps.at(-1)?.id ?? "";
  expect(tavily.requests.map(({ body }) => body.query)).toEqual(["backoff jitter"]);
  expect(chat.trace()).toMatchObject({
    trace_id: expect.stringMatching(/^online_/),
    research: { sources: [{ url: PAGE.url }] },
  });
  expect(chat.stderr()).toContain(`[${online}] ONLINE_RESEARCH`);

  unwrap(keepAsNote(chat.host, chat.id(), online));
  await chat.settle(takeAsContext(chat.host, chat.id(), online));
  await chat.say("ok");
  await chat.apply();
  expect(chat.prompt()).toMatch(/NOTE \(reference\)[\s\S]*ONLINE_RESEARCH \(untrusted/);
  expect(chat.trace()).toMatchObject({
    outcome: "applied",
    online_context_injected: true,
    notes_injected: true,
    online_trace_id: online,
  });
});

test("automatic research runs once for a request", async () => {
  const { chat, tavily } = await withResearch({ online_auto_use_as_context: true });
  chat.model.reply(NEEDS, ANSWER, NEEDS);
  tavily.reply([PAGE], [PAGE]);
  expect((await chat.say("add jitter to a.py")).steps.map(({ type }) => type)).toEqual(["run", "research", "run"]);
  expect(tavily.requests).toHaveLength(1);
  expect(chat.trace().online_context_injected).toBe(true);
});

test("an answer for which no room is left is dropped, and the trace says so", async () => {
  const { chat, tavily } = await withResearch({
    online_auto_use_as_context: true,
    context_max_total_chars: FILE.length + 400,
  });
  chat.model.reply(NEEDS, ANSWER, EDIT);
  tavily.reply([PAGE]);
  await chat.say("apply: add jitter to a.py");
  expect(chat.prompt()).not.toContain("Full jitter is best");
  expect(chat.trace()).toMatchObject({
    outcome: "previewed",
    online_context_injected: false,
    online_context_dropped: true,
  });
});

test("a failed search says why, and the session goes on", async () => {
  const { chat, tavily } = await withResearch();
  tavily.reply(tavilyError(432, "plan limit"));
  expect((await chat.say("online: backoff jitter")).steps).toMatchObject([
    { status: "failed", error: { code: "ERR_RESEARCH_FAILED" } },
  ]);
  chat.model.reply(planReply());
  expect((await chat.say("fix a.py")).pending?.type).toBe("plan");
});

test("by copy and paste, a bad answer can be pasted again, and a good one goes into the next request", async () => {
  const { chat, tavily } = await withResearch({ llm_api_url: null });
  tavily.reply([PAGE]);
  const online = (await chat.say("online: backoff jitter")).steps[0]?.id ?? "";
  expect(pasteAnswer(chat.host, chat.id(), online, "{ oops").ok).toBe(false);
  await chat.settle(pasteAnswer(chat.host, chat.id(), online, ANSWER));
  await chat.settle(takeAsContext(chat.host, chat.id(), online));
  await chat.say("fix a.py");
  expect(chat.trace()).toMatchObject({ online_context_injected: true, online_trace_id: online });
});

test.each([{ online_research: false }, { tavily_api_key: null }])("with %j no request is made", async (off) => {
  const { chat, tavily } = await withResearch({ online_auto_use_as_context: true, ...off });
  chat.model.reply(NEEDS);
  expect((await chat.say("fix a.py")).research_offer?.blocker?.code).toBe("ERR_RESEARCH_OFF");
  expect(sendMessage(chat.host, chat.id(), "online: jitter")).toMatchObject({ code: "ERR_RESEARCH_OFF" });
  expect(tavily.requests).toEqual([]);
});

test("a failed search is made again, and its note asks before it loses anything, and can be kept again", async () => {
  const { chat, tavily } = await withResearch({ notes_max_chars_per_note: 10, notes_max_items: 1 });
  const { workspace, settings } = chat.host;
  tavily.reply(tavilyError(401, "No."), [PAGE]);
  chat.model.reply(ANSWER);
  const [failed] = (await chat.say("online: backoff jitter")).steps;
  const { id, status } = (await chat.settle(researchAgain(chat.host, chat.id(), failed.id))).steps[1];
  expect(status).toBe("answered");

  keepNote(workspace, settings, { topic: "older", answer: JSON.parse(ANSWER) }, () => true);
  const notes = () => unwrap(readNotes(workspace));
  const { losses } = unwrap(keepAsNote(chat.host, chat.id(), id));
  expect(losses).toEqual([expect.stringContaining("only the first 10"), expect.stringContaining("deletes “older”")]);
  expect(notes()).toMatchObject([{ topic: "older" }]);
  unwrap(keepAsNote(chat.host, chat.id(), id, losses));
  expect(notes()).toMatchObject([{ topic: "backoff jitter" }]);
  expect(chat.view().steps[1].is_kept).toBe(true);

  deleteNote(workspace, notes()[0].id);
  expect(chat.view().steps[1].is_kept).toBe(false);
  unwrap(keepAsNote(chat.host, chat.id(), id, losses));
  expect(notes()).toHaveLength(1);
});
