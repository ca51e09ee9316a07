// A session's journal: when its turns and commands began and ended, which calls it made, and what its files were like. Each event of a hook
// is a process of its own, and some run at once, so lines are only ever appended. It holds no text of a file or command.
// hook-memory.ts has the lines' schema.
// The launcher loads this module alone around every command, so it must stay light.
import fs from "node:fs";
import path from "node:path";
import { homeFolder } from "../../settings/home";
import { type JsonObject, textIn } from "../../traces/loose-json";

export const journalFolder = (): string => path.join(homeFolder(), "hooks");

export function journalOf(payload: JsonObject): string {
  const session = (textIn(payload.session_id) ?? "").replace(/[^\w-]/g, "_").slice(0, 100);
  return path.join(journalFolder(), `session-${session}.jsonl`);
}

export function appendEntries(journal: string, entries: object[]): void {
  if (entries.length > 0) store(journal, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""), "a");
}

/** Notes that a command is about to run, or has run. A file that changes in between is taken to be its work. */
export function noteCommand(payload: JsonObject): void {
  const type = /^(?:Pre|Before)/.test(String(payload.hook_event_name)) ? "command_start" : "command_end";
  appendEntries(journalOf(payload), [{ type, at: Date.now() }]);
}

/** Writes a file that only its owner can read. */
export function store(file: string, text: string, flag: "w" | "a"): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, text, { flag, mode: 0o600 });
  } catch {
    // The model still gets its answer from a home folder that is full or read-only.
  }
}
