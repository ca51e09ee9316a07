import fs from "node:fs";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { defaultSettings, type Settings } from "../settings/settings";
import { scratchWorkspace } from "../workspace/testing/scratch";
import type { Workspace } from "../workspace/workspace";
import { chooseNotes, deleteNote, keepNote, readNotes, updateNote } from "./notes";
import { sharedWordCounter } from "./relevance";
import { fixture } from "./testing/fixture";

const FILE = ".papa-yu/notes/domain_notes.json";
const STORED = fixture("domain_notes.json");
const DAY_MS = 86_400_000;
const settings = defaultSettings();

afterEach(() => vi.useRealTimers());

function keep(workspace: Workspace, topic: string, answer_md = "Text.", changes: Partial<Settings> = {}) {
  const answer = { answer_md, confidence: 0.9, sources: [{ url: "https://docs.example/a", title: "A" }] };
  const kept = keepNote(workspace, { ...settings, ...changes }, { topic, answer }, () => true);
  return kept.ok ? { ok: true, value: kept.value.note } : kept;
}

function chosenTopics(workspace: Workspace, request: string, changes: Partial<Settings> = {}) {
  const chosen = chooseNotes(workspace, { ...settings, ...changes }, request);
  return chosen.ok ? chosen.value.map(({ text }) => text.split("\n")[0]?.replace("Topic: ", "")) : chosen.code;
}

const fileText = (workspace: Workspace) => fs.readFileSync(path.join(workspace.root, FILE), "utf8");
const topics = (workspace: Workspace) =>
  JSON.parse(fileText(workspace)).notes.map((note: { topic: string }) => note.topic);

test("a kept note has papa-yu's format, is cut to its limit, and is not kept twice", () => {
  vi.useFakeTimers({ now: 1_800_000_000_000 });
  const workspace = scratchWorkspace();
  expect(keep(workspace, "How to retry fetch", "x".repeat(900))).toEqual(
    keep(workspace, "How to retry fetch", "x".repeat(900)),
  );
  expect(JSON.parse(fileText(workspace))).toEqual({
    schema_version: 1,
    updated_at: 1_800_000_000,
    notes: [
      {
        id: expect.any(String),
        created_at: 1_800_000_000,
        topic: "How to retry fetch",
        tags: ["retry", "fetch"],
        content_md: `${"x".repeat(799)}…`,
        sources: [{ url: "https://docs.example/a", title: "A" }],
        confidence: 0.9,
        ttl_days: 30,
        usage_count: 0,
        last_used_at: null,
        pinned: false,
      },
    ],
  });
});

test.each([
  ["fix retryCount in src/a.ts", "Retries", true],
  ["исправь число ЗАПРОСОВ", "Лимит запроса", true],
  ["修改数据库连接", "数据库连接池的配置", true],
  ["データベースの接続を直して", "接続プールの設定", true],
  ["재시도를 고쳐", "재시도 정책", true],
  ["แก้ไขฐานข้อมูล", "การเชื่อมต่อข้อมูล", true],
  ["cafe\u0301 menu", "Café", true],
  ["fix the file for me", "How to fix the file", false],
  ["the contract", "Contrast", false],
])("%j and %j share words: %s", (request, note, shares) => {
  expect(sharedWordCounter(request)(note) > 0).toBe(shares);
});

test("notes are chosen best first, and one that does not fit gives way to one that does", () => {
  const workspace = scratchWorkspace();
  keep(workspace, "Timers", "They help with backoff.");
  keep(workspace, "Backoff", "Long. ".repeat(100));
  keep(workspace, "Colours");
  keep(workspace, "Add backoff to backups");
  const [best, request] = ["Add backoff to backups", "backoff for backups"];
  expect(chosenTopics(workspace, request)).toEqual([best, "Backoff", "Timers"]);
  expect(chosenTopics(workspace, request, { notes_max_total_chars: 200 })).toEqual([best, "Timers"]);
  const counts = [2, 1, 0, 2].map((usage_count) => ({
    usage_count,
    last_used_at: usage_count ? expect.any(Number) : null,
  }));
  expect(readNotes(workspace)).toMatchObject({ value: counts });
});

test("a note that is kept fits a prompt, whatever its length and its sources", () => {
  const workspace = scratchWorkspace();
  const roomy = { ...settings, notes_max_chars_per_note: 10_000 };
  const sources = [{ url: `https://docs.example/${"a".repeat(5000)}`, title: "A" }];
  const note = { topic: "Backoff", answer: { answer_md: "Long. ".repeat(1000), confidence: 1, sources } };
  const asked = keepNote(workspace, roomy, note, () => false).value;
  expect(asked).toEqual({ losses: [expect.stringContaining("the first 3985")] });
  keepNote(workspace, roomy, note, () => true);
  for (const limits of [roomy, settings, { notes_max_total_chars: 200 }]) {
    expect(chosenTopics(workspace, "add backoff", limits)).toEqual(["Backoff"]);
  }
});

test("a note expires unless it is pinned", () => {
  vi.useFakeTimers();
  const workspace = scratchWorkspace();
  const note = keep(workspace, "Backoff");
  vi.advanceTimersByTime(30 * DAY_MS - 1000);
  expect(chosenTopics(workspace, "backoff")).toEqual(["Backoff"]);
  vi.advanceTimersByTime(1000);
  expect(chosenTopics(workspace, "backoff")).toEqual([]);
  updateNote(workspace, settings, note.ok ? note.value.id : "", { pinned: true });
  expect(chosenTopics(workspace, "backoff")).toEqual(["Backoff"]);
});

test("at the limit the expired go first, then the longest unused, and never the pinned", () => {
  vi.useFakeTimers();
  const workspace = scratchWorkspace({ [FILE]: STORED });
  for (const topic of ["Alpha", "Beta"]) keep(workspace, topic, "Text.", { notes_max_items: 3 });
  vi.advanceTimersByTime(DAY_MS);
  chosenTopics(workspace, "alpha");
  keep(workspace, "Gamma", "Text.", { notes_max_items: 3 });
  expect(keep(workspace, "Delta", "Text.", { notes_max_items: 1 })).toMatchObject({ code: "ERR_BAD_INPUT" });
  expect(topics(workspace)).toEqual(["Retries with exponential backoff", "Alpha", "Gamma"]);
});

test.each([
  ["plain", STORED],
  ["BOM and CRLF", `\uFEFF${STORED.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${STORED}`, "utf16le")],
])("editing a file saved as %s keeps every key that it does not know", (_, content) => {
  const workspace = scratchWorkspace({ [FILE]: content });
  expect(updateNote(workspace, settings, "backoff", { content_md: "Новый" }).ok).toBe(true);
  expect(deleteNote(workspace, "old-parser").ok).toBe(true);
  const before = JSON.parse(STORED);
  const notes = [{ ...before.notes[0], content_md: "Новый" }];
  expect(JSON.parse(fileText(workspace))).toEqual({ ...before, updated_at: expect.any(Number), notes });
});

test("a bad edit, a missing note and a request that matches nothing write nothing", () => {
  const workspace = scratchWorkspace({ [FILE]: STORED });
  expect(updateNote(workspace, settings, "backoff", { content_md: "x".repeat(801) })).toMatchObject({
    code: "ERR_BAD_INPUT",
  });
  expect(updateNote(workspace, settings, "backoff", { topic: " " })).toMatchObject({ code: "ERR_BAD_INPUT" });
  expect(deleteNote(workspace, "gone")).toMatchObject({ code: "ERR_NOT_FOUND" });
  expect(chosenTopics(workspace, "colours")).toEqual([]);
  expect(fileText(workspace)).toBe(STORED);
});

test.each([
  ["ERR_UNREADABLE", "not valid JSON", `<<<<<<< HEAD\n${STORED}`],
  ["ERR_UNREADABLE", "notes.0.pinned", STORED.replace("true", '"yes"')],
  ["ERR_UNREADABLE", "nested", `{"notes":[],"x":${"[".repeat(9000)}${"]".repeat(9000)}}`],
  ["ERR_NEWER_FORMAT", "newer release", '{"schema_version": 2, "notes": []}'],
])("a file that is %s (%s) is reported and never overwritten", (code, words, content) => {
  const workspace = scratchWorkspace({ [FILE]: content });
  const results = [
    readNotes(workspace),
    keep(workspace, "Backoff"),
    chooseNotes(workspace, settings, "backoff"),
    updateNote(workspace, settings, "backoff", { pinned: false }),
    deleteNote(workspace, "backoff"),
  ];
  expect(results).toEqual(Array(5).fill({ ok: false, code, message: expect.stringContaining(words) }));
  expect(fileText(workspace)).toBe(content);
});
