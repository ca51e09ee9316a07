import { expect, test } from "vitest";
import type { InputLog } from "../../run/input-log-schema";
import { editReply } from "../../run/testing/replies";
import { converse } from "../../session/testing/conversation";
import { everythingIn } from "../../session/testing/scratch";
import { writeObject } from "../../traces/objects";
import { readInputLog } from "../../traces/read-input-log";
import { writeTrace } from "../../traces/recorder";
import { storeWithTexts } from "../../traces/stored-input-log";
import { unwrap } from "../../workspace/testing/scratch";
import { replayTrace } from "./replay-trace";

const OLD = "function f() {\n  let tries = 3;\n}\n";
const edit = (before: string, after = "tries = 5") => editReply("a.ts", OLD, before, after, { anchor: "function f" });
const [GOOD, OTHER, MISS] = [edit("tries = 3"), edit("tries = 3", "tries = 9"), edit("nothing like it")];
const SPACED = edit("let  tries = 3", "let tries = 5");
const STALE = editReply("a.ts", "older", "tries = 3", "tries = 5");

/**
 * Records a real run, then swaps its first reply in the stored log. The trace is then what an engine that judged
 * that reply differently would have left.
 */
async function replayAfterSwap(replies: string[], swapped: string) {
  const talk = await converse({ "a.ts": OLD });
  const { workspace } = talk.host;
  talk.model.reply(...replies);
  if ((await talk.say("apply: fix a.ts")).pending?.type === "preview") await talk.apply();
  const trace = talk.trace();
  const log: InputLog = unwrap(readInputLog(workspace, trace));
  log.inputs[1] = { type: "reply", text: swapped };
  const input_log = storeWithTexts(log, (text) => unwrap(writeObject(workspace, text)));
  unwrap(writeTrace(workspace, { ...trace, input_log }));

  const before = everythingIn(talk.host.top);
  const replayed = replayTrace(workspace, trace.trace_id);
  expect(everythingIn(talk.host.top)).toBe(before);
  return replayed;
}

test.each([
  ["nothing has changed", [MISS, GOOD], MISS, "same", /^$/],
  ["it misses in another way", [MISS, GOOD], STALE, "same", /ERR_EDIT_BASE_MISMATCH \(stale\) in place of/],
  ["a first reply passes without its repair", [MISS, GOOD], GOOD, "fixed", /BEFORE_NOT_FOUND .* no longer occurs\.$/],
  ["it passes, but not as its repair did", [MISS, GOOD], OTHER, "fixed", /not what the repair made of a\.ts/],
  ["a run that failed passes", [MISS, MISS, MISS, MISS], GOOD, "fixed", /no longer occurs\.$/],
  ["a local repair does for a model's", [MISS, GOOD], SPACED, "fixed", /now repaired locally/],
  ["a reply that did not parse passes", ["Sure!", GOOD], GOOD, "fixed", /ERR_JSON_PARSE no longer/],
  ["a reply that passed fails", [GOOD], MISS, "broken", /now fails with ERR_EDIT_BEFORE_NOT_FOUND/],
  ["a reply that passed needs a local repair", [GOOD], SPACED, "broken", /needs a local repair/],
  ["a failure is no longer repaired", [MISS, GOOD], GOOD.replace("a.ts", ".env"), "broken", /no longer recovers/],
  ["a reply writes something else", [GOOD], OTHER, "different_bytes", /other bytes for a\.ts/],
  ["it needs a file that nobody read", [GOOD], GOOD.replace("a.ts", "b.ts"), "not_replayable", /the file b\.ts/],
])("when %s, the verdict fits", async (_when, replies, swapped, verdict, note) => {
  const replayed = await replayAfterSwap(replies, swapped);
  expect(replayed.verdict).toBe(verdict);
  expect(replayed.note ?? "").toMatch(note);
});
