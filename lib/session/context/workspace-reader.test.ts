import path from "node:path";
import { expect, test } from "vitest";
import { replayTrace } from "../../goldens/replay/replay-trace";
import { sha256 } from "../../protocol/sha256";
import { editReply, planReply, replyOf, requestReply } from "../../run/testing/replies";
import { followUp } from "../moves/follow-up";
import { converse } from "../testing/conversation";
import { everythingIn } from "../testing/scratch";

const moduleOf = (name: string, lines: number) =>
  Array.from({ length: lines }, (_, n) => (n === 499 ? "old_sum(total)" : `${name}_${n + 1} = ${"7".repeat(30)}`))
    .map((line) => `${line}\n`)
    .join("");
const modules = (count: number, lines: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`m${n}.txt`, moduleOf(`m${n}`, lines)]));
const read = (file: string, start_line?: number, end_line?: number) => ({
  type: "read_file",
  path: file,
  start_line,
  end_line,
});
const UNPICKED = { context_auto_files: 0 };

type Chat = Awaited<ReturnType<typeof converse>>;
const newsOf = (chat: Chat, at = -1) => chat.model.requests.at(at)?.body.messages.at(-1)?.content ?? "";
/** For each prompt after the first, whether it starts with all the messages of the one before. */
const extensions = ({ model: { requests } }: Chat) =>
  requests.slice(1).map(({ body }, index) => {
    const before = requests[index]?.body.messages ?? [];
    return JSON.stringify(body.messages.slice(0, before.length)) === JSON.stringify(before);
  });

test("ranges of eleven large files come exactly as asked, beside the search, with no padding", async () => {
  const files = modules(11, 1000);
  const chat = await converse(files);
  const ranges = Object.keys(files).map((file) => read(file, 100, 111));
  chat.model.reply(requestReply({ type: "search", query: "old_sum" }, ...ranges), planReply());
  const [step] = (await chat.say("rename the function")).steps;

  for (const [file, text] of Object.entries(files)) {
    const lines = text.split("\n");
    const block = (start: number, end: number) =>
      `FILE[${file}] (sha256=${sha256(text)}):\n[… lines 1-${start - 1} left out …]\n${lines.slice(start - 1, end).join("\n")}\n[… lines ${end + 1}-1000 left out …]\nEND_OF_FILE`;
    expect(newsOf(chat)).toContain(block(100, 111));
    expect(newsOf(chat)).toContain(block(497, 503));
  }
  expect(newsOf(chat).length).toBeLessThan(13_000);
  expect(step).toMatchObject({ context: { left_out: [], stats: { context_truncated_files_count: 0 } } });
});

test("a plan that names many large files, whose hits it has seen, goes on to APPLY with no cut and no padding", async () => {
  const files = modules(24, 1000);
  const chat = await converse(files);
  const plan = planReply(`Change ${Object.keys(files).join(", ")}.`);
  chat.model.reply(requestReply({ type: "search", query: "old_sum" }), plan, planReply("NO_CHANGES: none"));
  await chat.say("rename old_sum");
  await chat.say("ok");
  expect(chat.prompt(0)).toContain("FILE[");
  expect(extensions(chat)).toEqual([true, true]);
  expect(newsOf(chat)).not.toContain("FILE[");
});

test("a search with hundreds of hits still gives the hash of each file", async () => {
  const files = modules(30, 300);
  const chat = await converse(files, UNPICKED);
  chat.model.reply(requestReply({ type: "search", query: "= 777" }), planReply());
  await chat.say("look");
  for (const text of Object.values(files)) expect(newsOf(chat)).toContain(sha256(text));
  expect(newsOf(chat)).toContain("9000 matching lines in 30 files");
  expect(newsOf(chat).length).toBeLessThan(32_000);
});

test("each prompt extends the one before, through requests, a revision, APPLY and its repairs, and is stored once", async () => {
  const files = { ...modules(2, 1000), "new.txt": "fresh\n" };
  const chat = await converse(files, UNPICKED);
  const edit = (before: string) => editReply("m0.txt", files["m0.txt"], before, "x", { anchor: "old_sum" });
  chat.model.reply(
    requestReply(read("m0.txt")),
    requestReply(read("m0.txt"), read("m1.txt", 5, 6), { type: "env" }),
    planReply("Change m0.txt."),
    planReply("Change m0.txt, as new.txt says."),
    requestReply({ type: "search", query: "old_sum" }),
    "no JSON",
    edit("something else"),
    edit("old_sum(total)"),
  );
  await chat.say("rename the function");
  await chat.say("keep it shorter");
  await chat.say("ok, go ahead");

  expect(chat.trace()).toMatchObject({ outcome: "previewed", recovered_by: "repair" });
  expect(extensions(chat)).toEqual(Array(7).fill(true));
  expect(newsOf(chat, 1)).toContain(`${files["m0.txt"]}END_OF_FILE`);
  expect(newsOf(chat, 1)).toMatch(/7 rounds left, and 79,\d{3} characters left/);
  expect(newsOf(chat, 2)).toContain("ALREADY_SENT[m0.txt]");
  expect(newsOf(chat, 3)).toMatch(/^ADDED TO THE REQUEST.*\nkeep it shorter/);
  expect(newsOf(chat, 4)).toMatch(/approved[\s\S]*FILE\[new\.txt\][\s\S]*MODE: APPLY/);
  expect(chat.prompt().split("m0_900 =")).toHaveLength(2);

  // All the session's prompts, the file before and the file after share one copy.
  expect(everythingIn(path.join(chat.host.workspace.stateFolder, "sessions")).split("m0_900 =")).toHaveLength(2);
});

test("once the budget is spent the prompt is cut anew: what nobody asked for goes, then the oldest answer", async () => {
  const files = { ...modules(3, 1200), "notes.txt": "About the colour of the sky.\n".repeat(150) };
  const chat = await converse(files);
  chat.model.reply(...["m0.txt", "m1.txt", "m2.txt"].map((file) => requestReply(read(file))));
  chat.model.reply(requestReply(read("m0.txt", 1, 50)), planReply());
  await chat.say("change the colour of the sky");
  expect(extensions(chat)).toEqual([true, true, false, true]);
  expect(chat.prompt(0)).toContain("FILE[notes.txt]");
  for (const file of ["m1.txt", "m2.txt"]) expect(chat.prompt(3)).toContain(`${files[file]}END_OF_FILE`);
  expect(chat.prompt(3)).not.toContain("FILE[notes.txt]");
  expect(chat.prompt(3)).toContain("NOT_SENT[m0.txt]");
});

test("a file that can never fit comes as an outline, and whole files count against the limit", async () => {
  const chat = await converse(
    { ...modules(3, 5), "huge.txt": moduleOf("h", 5000) },
    { ...UNPICKED, context_max_files: 2 },
  );
  chat.model.reply(requestReply(read("huge.txt")), requestReply(read("m0.txt"), read("/m1.txt"), read("m2.txt")));
  chat.model.reply(planReply());
  await chat.say("look");
  expect(extensions(chat)).toEqual([true, true]);
  expect(newsOf(chat, 1)).toMatch(/FILE\[huge\.txt\][\s\S]*do not fit; ask for lines/);
  expect(newsOf(chat)).toMatch(
    /FILE\[m0\.txt\][\s\S]*FILE\[m1\.txt\][\s\S]*NOT_SENT\[m2\.txt\]: over the limit of 2 whole files/,
  );
});

test.each([
  ["plan", "planned", { type: "plan" }],
  ["apply", "failed", { choices: ["more_rounds"] }],
])(
  "when the rounds of %s run out, the run says what is unanswered, and more can be allowed",
  async (mode, outcome, pending) => {
    const chat = await converse(modules(1, 20), UNPICKED);
    const asks = Array.from({ length: 9 }, (_, n) => requestReply(read("m0.txt", n + 1, n + 1)));
    chat.model.reply(...asks, ...(mode === "apply" ? asks.slice(-1) : []), replyOf([], "NO_CHANGES: it is fine."));
    expect(await chat.say(`${mode}: look`)).toMatchObject({
      steps: [{ outcome, unanswered: ["`m0.txt`, lines 9–9"] }],
      pending,
    });
    expect(chat.prompt()).toMatch(/m0_8 =[\s\S]*No more context_requests/);
    expect(replayTrace(chat.host.workspace, chat.runId()).verdict).toBe("same");

    await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "more_rounds"));
    expect(newsOf(chat)).toMatch(/m0_9 =[\s\S]*8 rounds left/);
    expect(extensions(chat)).not.toContain(false);
    expect(chat.trace().goal).toBe("look");
  },
);
