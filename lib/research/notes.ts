import { randomUUID } from "node:crypto";
import * as z from "zod";
import { oneLine } from "../model/quote";
import { type Result, refuse, succeed } from "../protocol/result";
import { countCharacters, shorten } from "../protocol/unicode";
import type { Settings } from "../settings/settings";
import type { Workspace } from "../workspace/workspace";
import type { Answer } from "./condense";
import { isWebUrl } from "./page";
import { keywordsOf, sharedWordCounter } from "./relevance";
import { changeSharedFile, readSharedFile } from "./shared-file";

const SECONDS_A_DAY = 86_400;
const MAX_TOPIC_CHARS = 200;
const MAX_TAGS = 8;
const SOURCES_IN_PROMPT = 3;
/** A word in the topic or the tags counts as much as this many in the text. */
const TOPIC_WEIGHT = 3;

// Loose objects, so that keys which another tool added are written back. Times are Unix seconds.
const noteSchema = z.looseObject({
  id: z.string(),
  created_at: z.number(),
  topic: z.string(),
  tags: z.array(z.string()).default([]),
  content_md: z.string(),
  sources: z.array(z.looseObject({ url: z.string(), title: z.string().default("") })).default([]),
  confidence: z.number().default(0),
  ttl_days: z.number().default(30),
  usage_count: z.number().default(0),
  last_used_at: z.number().nullable().default(null),
  pinned: z.boolean().default(false),
});
const fileSchema = z.looseObject({ updated_at: z.number().optional(), notes: z.array(noteSchema) });
const NOTES_FILE = { relative: "notes/domain_notes.json", upgrades: [], schema: fileSchema, blank: { notes: [] } };

export type Note = z.infer<typeof noteSchema>;
export type NoteEdit = Partial<Pick<Note, "topic" | "tags" | "content_md" | "pinned">>;

/** Every note, expired ones too. The file may have come with a clone: check `isWebUrl` before linking a source. */
export function readNotes(workspace: Workspace): Result<Note[]> {
  const file = readSharedFile(workspace, NOTES_FILE);
  return file.ok ? succeed(file.value.notes) : file;
}

/** Whole days until a note expires, rounded up: 0 once it has, and null for a pinned one, which never does. */
export function daysLeft(note: Note): number | null {
  return note.pinned ? null : Math.max(0, Math.ceil(note.ttl_days - (now() - note.created_at) / SECONDS_A_DAY));
}

/** Keeps a note. Where that would cut it or delete others, it only says so in sentences, until the user has `agreed`. */
export function keepNote(
  workspace: Workspace,
  settings: Settings,
  { topic, answer }: { topic: string; answer: Answer },
  agreed: (loss: string) => boolean,
): Result<{ note: Note } | { losses: string[] }> {
  const notes = readNotes(workspace);
  if (!notes.ok) return notes;
  const [size, maxChars] = [countCharacters(answer.answer_md), maxCharsOf(topic, settings)];
  if (maxChars < 1) {
    return refuse("ERR_BAD_INPUT", "No prompt would have room for this note. Raise PAPAYU_NOTES_MAX_TOTAL_CHARS.");
  }
  const note = noteOf(topic, answer, settings);
  const same = notes.value.find(
    (old) => old.topic === note.topic && old.content_md === note.content_md && !isExpired(old),
  );
  const excess = same ? 0 : Math.max(0, notes.value.length + 1 - settings.notes_max_items);
  const displaced = spareNotes(notes.value).slice(0, excess);
  if (displaced.length < excess) {
    return refuse("ERR_BAD_INPUT", "Pinned notes fill every place. Unpin one, or raise PAPAYU_NOTES_MAX_ITEMS.");
  }

  const topics = displaced.map((old) => `“${old.topic}”`).join(", ");
  const losses: string[] = [];
  if (size > maxChars) losses.push(`The answer has ${size} characters, and a note keeps only the first ${maxChars}.`);
  if (topics) losses.push(`The limit of notes is ${settings.notes_max_items}, so this deletes ${topics}.`);
  if (!losses.every(agreed)) return succeed({ losses });
  if (same) return succeed({ note: same });
  const written = writeNotes(workspace, [...notes.value.filter((old) => !displaced.includes(old)), note]);
  return written.ok ? succeed({ note }) : written;
}

export function topicOf(text: string): string {
  return shorten(oneLine(text), MAX_TOPIC_CHARS);
}

function noteOf(topic: string, { answer_md, sources, confidence }: Answer, settings: Settings): Note {
  return noteSchema.parse({
    id: randomUUID(),
    created_at: now(),
    topic: topicOf(topic),
    tags: keywordsOf(topic).slice(0, MAX_TAGS),
    content_md: shorten(answer_md, maxCharsOf(topic, settings)),
    sources: sources.map(({ url, title }) => ({ url, title })),
    confidence,
    ttl_days: settings.notes_ttl_days,
  });
}

/** The notes that may make room for another: expired ones first, then the longest unused; never pinned ones. */
function spareNotes(notes: Note[]): Note[] {
  const lastTouched = (note: Note): number => note.last_used_at ?? note.created_at;
  return notes
    .filter((note) => !note.pinned)
    .sort((a, b) => Number(isExpired(b)) - Number(isExpired(a)) || lastTouched(a) - lastTouched(b));
}

/** The live notes that share words with a request, best first and within their budget. Each is counted as used. */
export function chooseNotes(
  workspace: Workspace,
  settings: Settings,
  request: string,
): Result<{ id: string; text: string }[]> {
  const notes = readNotes(workspace);
  if (!notes.ok) return notes;
  if (notes.value.length === 0) return succeed([]);
  const countShared = sharedWordCounter(request);
  const ranked = notes.value
    .filter((note) => !isExpired(note))
    .map((note) => ({
      note,
      score: TOPIC_WEIGHT * countShared([note.topic, ...note.tags].join(" ")) + countShared(note.content_md),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || +b.note.pinned - +a.note.pinned || b.note.created_at - a.note.created_at);

  const chosen: { id: string; text: string }[] = [];
  let room = roomForNotes(settings);
  for (const { note } of ranked) {
    const text = promptTextOf(note, settings);
    const size = countCharacters(text);
    if (size > room) continue;
    room -= size;
    chosen.push({ id: note.id, text });
    note.usage_count++;
    note.last_used_at = now();
  }
  // The counts only order evictions, so a read-only folder still gets its notes.
  if (chosen.length > 0) writeNotes(workspace, notes.value);
  return succeed(chosen);
}

/** Changes the fields that `edit` names. Text over the limit is refused, not cut: a person typed it. */
export function updateNote(workspace: Workspace, settings: Settings, id: string, edit: NoteEdit): Result<void> {
  if (edit.topic?.trim() === "" || edit.content_md?.trim() === "") {
    return refuse("ERR_BAD_INPUT", "A note needs a topic and some text. To be rid of it, delete it.");
  }
  return replaceNote(workspace, id, (note) => {
    const [size, limit] = [countCharacters(edit.content_md ?? ""), maxCharsOf(edit.topic ?? note.topic, settings)];
    if (size <= limit) return succeed([{ ...note, ...edit }]);
    const setting = limit < settings.notes_max_chars_per_note ? "TOTAL_CHARS" : "CHARS_PER_NOTE";
    const cure = `Shorten it, or raise PAPAYU_NOTES_MAX_${setting}.`;
    return refuse("ERR_BAD_INPUT", `The note has ${size} characters, and the limit is ${limit}. ${cure}`);
  });
}

export function deleteNote(workspace: Workspace, id: string): Result<void> {
  return replaceNote(workspace, id, () => succeed([]));
}

function replaceNote(workspace: Workspace, id: string, by: (note: Note) => Result<Note[]>): Result<void> {
  const notes = readNotes(workspace);
  if (!notes.ok) return notes;
  const note = notes.value.find((each) => each.id === id);
  if (!note) return refuse("ERR_NOT_FOUND", "That note is no longer there. Reload the page.");
  const made = by(note);
  return made.ok ? writeNotes(workspace, notes.value.toSpliced(notes.value.indexOf(note), 1, ...made.value)) : made;
}

function writeNotes(workspace: Workspace, notes: Note[]): Result<void> {
  return changeSharedFile(workspace, NOTES_FILE, (file) => succeed({ ...file, updated_at: now(), notes }));
}

function isExpired(note: Note): boolean {
  return daysLeft(note) === 0;
}

/** Notes come after the files that the user named, so they can't count on more than half of a prompt. */
function roomForNotes({ notes_max_total_chars, context_max_total_chars }: Settings): number {
  return Math.min(notes_max_total_chars, Math.floor(context_max_total_chars / 2));
}

function headingOf(topic: string): string {
  return `Topic: ${topicOf(topic)}\n`;
}

/** The most text that a note may have. With more, it would fit no prompt even alone. */
function maxCharsOf(topic: string, settings: Settings): number {
  return Math.min(settings.notes_max_chars_per_note, roomForNotes(settings) - countCharacters(headingOf(topic)));
}

/** It names as many of its first sources as there is room for. */
function promptTextOf(note: Note, settings: Settings): string {
  let text = headingOf(note.topic) + shorten(note.content_md, Math.max(1, maxCharsOf(note.topic, settings)));
  let lead = "\nSources: ";
  for (const { url } of note.sources.filter(({ url }) => isWebUrl(url)).slice(0, SOURCES_IN_PROMPT)) {
    if (countCharacters(text + lead + url) > roomForNotes(settings)) continue;
    text += lead + url;
    lead = " ";
  }
  return text;
}

function now(): number {
  return Math.floor(Date.now() / 1000);
}
