import { expect, test } from "vitest";
import { playLog } from "../../goldens/replay/play-log";
import { editAction, editReply, replyOf, requestReply } from "../../run/testing/replies";
import { factsOf } from "../../trace-index/facts";
import { readInputLog } from "../../traces/read-input-log";
import { unwrap } from "../../workspace/testing/scratch";
import { converse } from "../testing/conversation";
import { pasteReply, skipMend } from "./decide";

const CART = "def total(items):\n    amount = sum(items)\n    return amount\n";
const change = (after: string) => editAction("cart.py", CART, "return amount", after);
const BROKEN = replyOf([change("amount += 1\n      return amount")], "The first.");
const MENDED = replyOf([change("return amount + 1")], "The second.");

test("the model is shown what its change broke, and its mend is previewed", async () => {
  const chat = await converse({ "cart.py": CART });
  chat.model.reply(BROKEN, MENDED);
  await chat.say("apply: add one in cart.py");
  expect(chat.prompt()).toContain("cart.py no longer parses as Python, at line 4: Unexpected indentation.");
  expect(chat.prompt()).toContain("    amount += 1\n      return amount\nEND_OF_LINES");
  await chat.apply();
  expect(chat.host.read("cart.py")).toContain("return amount + 1");
  expect(chat.trace()).toMatchObject({ damage: [], recovered_by: "repair", attempts: [{}, { kind: "mend" }] });
});

test.each([
  ["is broken too", replyOf([change("return (amount")])],
  ["misses", editReply("cart.py", CART, "return nothing here", "x")],
  ["is no JSON", "Sorry."],
  ["asks for more", requestReply({ type: "read_file", path: "cart.py" })],
  ["gives up", replyOf([], "NO_CHANGES: it is fine.")],
  ["leaves the file out", replyOf([{ kind: "CREATE_FILE", path: "b.txt", content: "b\n" }])],
])("when the mend %s, the first proposal is previewed with its warning, and replays so", async (_, mend) => {
  const chat = await converse({ "cart.py": CART });
  chat.model.reply(BROKEN, mend);
  await chat.say("apply: add one in cart.py");
  expect(chat.model.requests).toHaveLength(2);
  await chat.apply();
  const trace = chat.trace();
  expect(trace).toMatchObject({
    outcome: "applied",
    summary: "The first.",
    error_code: null,
    recovered_by: null,
    damage: [{ kind: "syntax", path: "cart.py", line: 4 }],
    files: [{ warnings: [expect.stringContaining("no longer parses")] }],
  });
  expect(factsOf(trace)).toMatchObject({ result: ["first_try"], repair_attempted: ["true"], damage: ["syntax"] });
  expect(chat.host.read("cart.py")).toContain("      return amount");
  expect(playLog(unwrap(readInputLog(chat.host.workspace, trace)))).toMatchObject({ unused: [], missing: null });
});

test("by copy and paste, the user may skip the mend; and a run of the release asks for none", async () => {
  const chat = await converse({ "cart.py": CART }, { llm_api_url: null });
  await chat.say("apply: add one in cart.py");
  await chat.settle(pasteReply(chat.host, chat.id(), chat.runId(), 0, BROKEN));
  await chat.settle(skipMend(chat.host, chat.id(), chat.runId()));
  expect(chat.trace()).toMatchObject({ outcome: "previewed", damage: [{ kind: "syntax" }] });

  const { start, inputs } = unwrap(readInputLog(chat.host.workspace, chat.trace()));
  const released = playLog({ start: { ...start, on_damage: undefined }, inputs: inputs.slice(0, -1) });
  expect(released.run).toMatchObject({ waiting: { for: "decision" }, error_codes: [] });
});

test("a repair prompt says where a miss came from, and the trace links to the edit", async () => {
  const chat = await converse({ "cart.py": CART });
  const changed = CART.replace("amount = sum(items)", "amount = max(0, *items)");
  chat.model.reply(editReply("cart.py", CART, "amount = sum(items)", "amount = max(0, *items)"));
  await chat.say("apply: change cart.py");
  await chat.apply();
  chat.model.reply(
    editReply("cart.py", changed, "amount = sum(items)", "amount = len(items)", { anchor: "def total" }),
    editReply("cart.py", changed, "max(0", "max(1"),
  );
  await chat.say("apply: change cart.py again");
  expect(chat.prompt()).toContain("It quotes cart.py as it was before an earlier edit changed it.");
  expect(chat.trace().attempts[0]?.failures).toMatchObject([
    { origin: "old_version", origin_trace_id: chat.trace(0).trace_id },
  ]);
});
