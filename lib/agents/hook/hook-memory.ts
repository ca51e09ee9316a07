// Each event of a hook is a process of its own. This is what one leaves for the next; losing it only costs exactness.
// So whatever does not fit its schema is passed over, as if it were lost.
import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { sha256 } from "../../protocol/sha256";
import { type Gate, whyLeftOut, withholdSecrets } from "../../secrets/gate";
import { namesIn } from "../../system/list-folder";
import { removeFile } from "../../system/rename-and-remove";
import { parseObject } from "../../traces/loose-json";
import { statsAt } from "../../workspace/read/stamp";
import type { Workspace } from "../../workspace/workspace";
import { keyOfCall, traceIdOf } from "../call/call-id";
import type { CallFile, CallFiles, EditCall } from "../call/edit-call";
import { textBefore } from "../rebuild/evidence";
import { appendEntries, journalFolder, store } from "./journal";

const DAY_MS = 86_400_000;
/** The files of a call that the user refused are never asked for. A session may be resumed for as long as its log lasts. */
const [FILES_KEPT_MS, SESSION_KEPT_MS] = [DAY_MS, 30 * DAY_MS];
const FILES_FORMAT = 2;

const entrySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("turn_start"), at: z.number(), root: z.string(), commit: z.string() }),
  z.object({ type: z.enum(["command_start", "command_end", "turn_end"]), at: z.number() }),
  z.object({ type: z.literal("call"), key: z.string(), id: z.string(), isCommand: z.boolean(), repeat: z.number() }),
  z.object({
    type: z.literal("file"),
    root: z.string(),
    path: z.string(),
    stamp: z.number(),
    /** It parses, or it did until the session broke it and the model has not been told yet. */
    parsed: z.boolean(),
    /** An edit left it so, and no end of a turn has looked at it since. */
    isEdited: z.boolean(),
  }),
]);
const keptFileSchema = z.object({
  path: z.string(),
  before: z.string().nullish(),
  /** Of the real text, where the gate has left some or all of it out. */
  sha256: z.string().optional(),
  isExact: z.boolean(),
  isProtected: z.boolean().optional(),
});
const filesSchema = z.object({ format: z.literal(FILES_FORMAT), files: z.array(keptFileSchema) });

export type JournalEntry = z.infer<typeof entrySchema>;

function readValues<Value>(file: string, schema: z.ZodType<Value>): Value[] {
  const lines = fs.existsSync(file) ? fs.readFileSync(file, "utf8").trimEnd().split("\n") : [];
  // Compiling a parser would take longer than checking without it.
  return lines.flatMap((line) => schema.safeParse(parseObject(line), { jitless: true }).data ?? []);
}

/** A session's journal, as it was when this event began, and with what the event adds. */
export class Journal {
  readonly entries: JournalEntry[];

  constructor(private readonly file: string) {
    this.entries = readValues(file, entrySchema);
  }

  add(entries: JournalEntry[]): void {
    for (const entry of entries) this.entries.push(entry);
    appendEntries(this.file, entries);
  }

  /**
   * The id that an import gives the same call, which for some agents counts the equal calls before it. Codex announces
   * a patch in a command twice: as that command, and then as a call of its own. The second is the first one's echo.
   */
  identify(call: EditCall, isCommand: boolean): { id: string; isEcho: boolean } {
    const { key, canRepeat } = keyOfCall(call);
    const equal = this.entries.filter((entry) => entry.type === "call").filter((entry) => entry.key === key);
    const [known, last] = [equal.find(({ id }) => id === call.call_id), equal.at(-1)];
    if (known || !canRepeat) return { id: traceIdOf(key, known?.repeat ?? 0), isEcho: false };
    const isEcho = !isCommand && last?.isCommand === true;
    const repeat = last ? last.repeat + (isEcho ? 0 : 1) : 0;
    this.add([{ type: "call", key, id: call.call_id, isCommand, repeat }]);
    return { id: traceIdOf(key, repeat), isEcho };
  }
}

function filesOf({ stateFolder }: Workspace, call: EditCall): string {
  return path.join(stateFolder, "hooks", `${sha256(`${call.session} ${call.call_id}`).slice(0, 32)}.files`);
}

/** Keeps a call's files as they are before it runs, as far as the gate lets them be stored. */
export function rememberFiles(workspace: Workspace, call: EditCall, files: CallFiles, gate: Gate): void {
  const listed = [...files].map(([path, file]) => {
    if (!file.before) return { path, ...file };
    const before = gate.isWithheld(path) ? undefined : withholdSecrets(file.before, { path });
    return { path, ...file, before, ...(before !== file.before && { sha256: sha256(file.before) }) };
  });
  store(filesOf(workspace, call), JSON.stringify({ format: FILES_FORMAT, files: listed }), "w");
}

/** The files that were kept for a call, if any. They are then forgotten. `later` has them as the call left them. */
export function recallFiles(workspace: Workspace, call: EditCall, later: CallFiles): CallFiles | null {
  const [kept] = readValues(filesOf(workspace, call), filesSchema);
  if (!kept) return null;
  removeFile(filesOf(workspace, call));
  const files = kept.files.map(({ path, before, sha256: hash, ...file }): [string, CallFile] => {
    if (hash === undefined) return [path, { before, ...file }];
    // What was left out is nearly always still in the file, and the hash tells whether a guess is right.
    const text = later.get(path)?.before ?? "";
    const undone = textBefore({ agent: call.agent, actions: call.actions.filter((each) => each.path === path) }, text);
    const guesses = [text, before && withLinesOf(text, before, path), undone];
    const proven = guesses.find((guess) => guess && sha256(guess) === hash);
    return [path, { before: proven ?? undefined, isExact: Boolean(proven) }];
  });
  return new Map(files);
}

/** Fills the gaps of an earlier text with the lines of the present one that hold secrets, in their order. */
function withLinesOf(present: string, gapped: string, path: string): string {
  const gated = withholdSecrets(present, { path }).split("\n");
  const secrets = present.split("\n").filter((_, at) => whyLeftOut(gated[at] ?? ""));
  const lines = gapped.split("\n").map((line) => (whyLeftOut(line) ? secrets.shift() : line));
  return lines.join("\n");
}

/** Removes what no later event will ask for. */
export function forgetOld({ stateFolder }: Workspace): void {
  for (const folder of [path.join(stateFolder, "hooks"), journalFolder()]) {
    for (const name of namesIn(folder)) {
      const age = Date.now() - (statsAt(path.join(folder, name))?.mtimeMs ?? Date.now());
      if (age > (name.endsWith(".files") ? FILES_KEPT_MS : SESSION_KEPT_MS)) removeFile(path.join(folder, name));
    }
  }
}
