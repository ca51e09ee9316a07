// fixtures/format-1 was written by `papayu run`, against scripted stand-ins for the model and the search: a request,
// research, a plan, and a repaired reply that waits at its preview. Never write it anew: a new format gets a new folder.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { replayTrace } from "../../goldens/replay/replay-trace";
import { saveGolden } from "../../goldens/save/save-golden";
import { readNotes } from "../../research/notes";
import { editReply } from "../../run/testing/replies";
import { stepHistory } from "../../runner/undo-run";
import { readObject } from "../../traces/objects";
import { objectsOf } from "../../traces/prune";
import { listTraceIds, readTrace } from "../../traces/read-trace";
import { unwrap } from "../../workspace/testing/scratch";
import { keepAsNote } from "../research/research-moves";
import { converse } from "../testing/conversation";
import { promptOf } from "../view/step-details";
import { sessionRows } from "./list-sessions";

const FIXTURE = path.join(import.meta.dirname, "fixtures/format-1");
const FILE = "src/retry.py";
const BEFORE = fs.readFileSync(path.join(FIXTURE, "project", FILE), "utf8");
const AFTER = BEFORE.replace("2 ** attempt", "random.uniform(0, 2 ** attempt)");

async function openStored() {
  const chat = await converse({ [FILE]: BEFORE });
  const { workspace } = chat.host;
  fs.cpSync(path.join(FIXTURE, "data"), workspace.dataFolder, { recursive: true });
  fs.cpSync(path.join(FIXTURE, "sessions"), path.join(workspace.stateFolder, "sessions"), { recursive: true });
  const rows = sessionRows(chat.host).filter(({ title }) => title.toLowerCase().includes("разброс"));
  expect(rows).toMatchObject([{ status: "previewed" }]);
  await chat.settle({ ok: true, value: { session_id: rows[0]?.id ?? "", step_id: "" } });
  return chat;
}

test("a stored session opens, and its preview is applied, undone and replayed", async () => {
  const chat = await openStored();
  const { workspace } = chat.host;
  expect(chat.view().steps).toMatchObject([
    { outcome: "planned" },
    { type: "research", status: "answered", use: "used" },
    { outcome: "planned" },
    { outcome: "previewed", recovered_by: "repair" },
  ]);
  unwrap(keepAsNote(chat.host, chat.id(), chat.view().steps[1]?.id ?? ""));
  expect(unwrap(readNotes(workspace))).toMatchObject([{ topic: "backoff jitter" }]);

  await chat.apply();
  expect(chat.host.read(FILE)).toBe(AFTER);
  expect(chat.trace()).toMatchObject({ outcome: "applied", online_context_injected: true });
  expect(replayTrace(workspace, chat.runId()).verdict).toBe("same");
  unwrap(await stepHistory(workspace, "undo"));
  expect(chat.host.read(FILE)).toBe(BEFORE);
});

test("a stored preview whose file has changed is repaired, with the stored plan and research in the prompt", async () => {
  const chat = await openStored();
  const changed = `${BEFORE}# mine\r\n`;
  chat.host.write(FILE, changed);
  chat.model.reply(editReply(FILE, changed, "2 ** attempt", "random.uniform(0, 2 ** attempt)"));
  await chat.apply();
  expect(chat.prompt()).toMatch(/between zero and the backoff[\s\S]*Добавлю разброс[\s\S]*# mine/);
  await chat.apply();
  expect([chat.host.read(FILE), chat.trace().repair_injected_sha256]).toEqual([`${AFTER}# mine\r\n`, true]);
});

test("stored traces open with all their objects, replay, and become goldens", async () => {
  const chat = await openStored();
  const { workspace } = chat.host;
  const traces = listTraceIds(workspace).map((id) => unwrap(readTrace(workspace, id)).trace);
  const hashes = new Set(traces.flatMap((trace) => objectsOf(workspace, trace)));
  expect([...hashes].sort()).toEqual(fs.readdirSync(path.join(FIXTURE, "data/objects")).sort());
  for (const hash of hashes) unwrap(readObject(workspace, hash));

  const runs = traces.filter(({ mode }) => mode !== "online");
  expect(runs.map(({ trace_id }) => replayTrace(workspace, trace_id).verdict)).toEqual(["same", "same", "same"]);
  expect(chat.trace().attempts[0]?.failures).toMatchObject([{ code: "ERR_EDIT_BEFORE_NOT_FOUND", cause: "differs" }]);
  expect(unwrap(await saveGolden(chat.host, chat.runId()))).toMatchObject({ ok: true, kind: "replay" });
});

test("a plan that was stored in format 2, with its texts in a table, is carried out", async () => {
  const chat = await converse({ "src/a.txt": "one\n" });
  const sessions = path.join(import.meta.dirname, "fixtures/format-2/sessions");
  fs.cpSync(sessions, path.join(chat.host.workspace.stateFolder, "sessions"), { recursive: true });
  await chat.settle({ ok: true, value: { session_id: fs.readdirSync(sessions)[0] ?? "", step_id: "" } });
  chat.model.reply(editReply("src/a.txt", "one\n", "one", "two"));
  await chat.say("ok");
  expect(chat.prompt()).toMatch(/SEARCH for "one"[\s\S]*Make it two in src/);
  expect(chat.prompt()).not.toContain("\0");
  expect(chat.trace()).toMatchObject({ outcome: "previewed", goal: "make it two" });
});

test("a preview that was stored in format 3, with its texts in files, is applied", async () => {
  const limits = Array.from({ length: 200 }, (_, n) => `предел_${n} = ${n}\n`).join("");
  const chat = await converse({ "limits.txt": limits });
  const sessions = path.join(import.meta.dirname, "fixtures/format-3/sessions");
  fs.cpSync(sessions, path.join(chat.host.workspace.stateFolder, "sessions"), { recursive: true });
  await chat.settle({ ok: true, value: { session_id: fs.readdirSync(sessions)[0] ?? "", step_id: "" } });
  expect(unwrap(promptOf(chat.session().steps[0], 0, "full"))).toContain(limits);
  await chat.apply();
  expect(chat.host.read("limits.txt")).toBe(limits.replace("= 100\n", "= 7\n"));
});
