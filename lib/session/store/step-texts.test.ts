import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { editReply, planReply } from "../../run/testing/replies";
import { removeTree } from "../../system/rename-and-remove";
import { scratchFolder, unwrap } from "../../workspace/testing/scratch";
import { converse } from "../testing/conversation";
import { readStep } from "./session-store";
import { STEP_TEXTS } from "./step-texts";

const FILE = Array.from({ length: 1000 }, (_, n) => `limit_${n} = ${n}\r\n`).join("");

test("any texts come back as they were, however they overlap", () => {
  const piece = fc.constantFrom("", "\0", "\uFEFF", "😀", "😁", "\uD83D", "a".repeat(3000), "😀".repeat(1500), FILE);
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  const file = path.join(scratchFolder(), "step.json");
  const roundTrip = (all: string[]) => {
    const stored = JSON.parse(JSON.stringify(STEP_TEXTS.pack({ all }, file)));
    expect(STEP_TEXTS.unpack(stored, file)).toEqual({ all });
  };
  fc.assert(fc.property(fc.array(text, { maxLength: 6 }), roundTrip), { numRuns: 60 });
});

test("a stored text that was changed or removed is never used", () => {
  const folder = scratchFolder();
  const file = path.join(folder, "step.json");
  const stored = STEP_TEXTS.pack({ text: FILE }, file);
  const [name] = fs.readdirSync(path.join(folder, "texts"));
  fs.writeFileSync(path.join(folder, "texts", name), gzipSync(`${FILE}planted`));
  expect(() => STEP_TEXTS.unpack(stored, file)).toThrow("does not match its hash");
  removeTree(path.join(folder, "texts"));
  expect(() => STEP_TEXTS.unpack(stored, file)).toThrow("ENOENT");
});

test.each([{}, { trace: false }, { trace_raw: false }])("with %j, a preview needs nothing in .papa-yu", async (set) => {
  const chat = await converse({ "a.txt": FILE }, set);
  chat.model.reply(planReply(), editReply("a.txt", FILE, "limit_500 = 500", "limit_500 = 7"));
  await chat.say("change a.txt");
  await chat.say("ok");
  removeTree(chat.host.workspace.dataFolder);
  await chat.apply();
  expect(chat.host.read("a.txt")).toBe(FILE.replace("= 500", "= 7"));
});

test("a step is read again only once its file has changed", async () => {
  const chat = await converse({}, { llm_api_url: null });
  await chat.say("first words");
  const read = () => unwrap(readStep(chat.host.workspace, chat.id(), chat.runId()));
  expect(read()).toBe(read());
  const file = path.join(chat.host.workspace.stateFolder, "sessions", chat.id(), `${chat.runId()}.json`);
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("first words", "from another process"));
  expect(read()).toMatchObject({ message: "from another process" });
});

test("a file and the prompt that quotes it share one copy, though they are first saved together", () => {
  const folder = scratchFolder();
  STEP_TEXTS.pack({ prompt: `FILE:\n${FILE}END_OF_FILE`, text: FILE }, path.join(folder, "step.json"));
  expect(fs.readdirSync(path.join(folder, "texts"))).toHaveLength(1);
});
