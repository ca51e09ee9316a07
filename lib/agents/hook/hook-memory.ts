// Each event of a hook is a process of its own. This is what one leaves for the next; losing it only costs exactness.

import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { sha256 } from "../../protocol/sha256";
import { type Gate, whyLeftOut, withholdSecrets } from "../../secrets/gate";
import { removeFile } from "../../system/rename-and-remove";
import { statsAt } from "../../workspace/read/stamp";
import type { Workspace } from "../../workspace/workspace";
import { keyOfCall, traceIdOf } from "../call/call-id";
import { actionsByPath, type CallFile, type CallFiles, type EditCall } from "../call/edit-call";
import { textBefore } from "../rebuild/evidence";
import { journalFolder, store } from "./journal";

const DAY_MS = 86_400_000;
/** The files of a call that the user refused are never asked for. A session may be resumed for as long as its log lasts. */
const [FILES_KEPT_MS, SESSION_KEPT_MS] = [DAY_MS, 30 * DAY_MS];

/** What has another number is passed over, as if it were lost. */
const FORMAT = 2;

const keptFileSchema = z.object({
  path: z.string(),
  before: z.string().nullish(),
  /** Of the real text, where the gate has left some or all of it out. */
  sha256: z.string().optional(),
  isExact: z.boolean(),
  isProtected: z.boolean().optional(),
});
const filesSchema = z.object({ format: z.literal(FORMAT), files: z.array(keptFileSchema) });
const callSchema = z.object({
  format: z.literal(FORMAT),
  key: z.string(),
  call_id: z.string(),
  isCommand: z.boolean(),
  repeat: z.number(),
});

const folderOf = ({ stateFolder }: Workspace): string => path.join(stateFolder, "hooks");

function filesOf(workspace: Workspace, call: EditCall): string {
  return path.join(folderOf(workspace), `${sha256(`${call.session} ${call.call_id}`).slice(0, 32)}.files`);
}

/** Keeps a call's files as they are before it runs, as far as the gate lets them be stored. */
export function rememberFiles(workspace: Workspace, call: EditCall, files: CallFiles, gate: Gate): void {
  const listed = [...files].map(([path, file]) => {
    if (!file.before) return { path, ...file };
    const before = gate.isWithheld(path) ? undefined : withholdSecrets(file.before, { path });
    return { path, ...file, before, ...(before !== file.before && { sha256: sha256(file.before) }) };
  });
  store(filesOf(workspace, call), JSON.stringify({ format: FORMAT, files: listed }), "w");
}

/** The files that were kept for a call, if any. They are then forgotten. `later` has them as the call left them. */
export function recallFiles(workspace: Workspace, call: EditCall, later: CallFiles): CallFiles | null {
  const kept = parseStored(linesIn(filesOf(workspace, call))[0] ?? "", filesSchema);
  if (!kept) return null;
  removeFile(filesOf(workspace, call));
  return new Map(
    kept.files.map(({ path, before, sha256: hash, ...file }): [string, CallFile] => {
      if (hash === undefined) return [path, { before, ...file }];
      // What was left out is nearly always still in the file, and the hash tells whether a guess is right.
      const text = later.get(path)?.before ?? "";
      const undone = textBefore({ agent: call.agent, actions: actionsByPath(call.actions).get(path) ?? [] }, text);
      const proven = [text, before && withLinesOf(text, before, path), undone].find(
        (guess) => guess && sha256(guess) === hash,
      );
      return [path, { before: proven ?? undefined, isExact: Boolean(proven) }];
    }),
  );
}

/** Fills the gaps of an earlier text with the lines of the present one that hold secrets, in their order. */
function withLinesOf(present: string, gapped: string, path: string): string {
  const gated = withholdSecrets(present, { path }).split("\n");
  const secrets = present.split("\n").filter((_, at) => whyLeftOut(gated[at] ?? ""));
  return gapped
    .split("\n")
    .map((line) => (whyLeftOut(line) ? secrets.shift() : line))
    .join("\n");
}

/**
 * The id that an import gives the same call, which for some agents counts the equal calls before it. Codex announces
 * a patch in a command twice: as that command, and then as a call of its own. The second is the first one's echo.
 */
export function identifyCall(
  workspace: Workspace,
  call: EditCall,
  isCommand: boolean,
): { id: string; isEcho: boolean } {
  const { key, canRepeat } = keyOfCall(call);
  if (!canRepeat) return { id: traceIdOf(key, 0), isEcho: false };
  const list = path.join(folderOf(workspace), `${sha256(call.session).slice(0, 32)}.calls`);
  const equal = linesIn(list).flatMap((line) => (line.includes(key) && parseStored(line, callSchema)) || []);
  const { call_id } = call;
  const known = equal.find((each) => each.call_id === call_id);
  if (known) return { id: traceIdOf(key, known.repeat), isEcho: false };
  const last = equal.at(-1);
  const isEcho = !isCommand && last?.isCommand === true;
  const repeat = last ? last.repeat + (isEcho ? 0 : 1) : 0;
  store(list, `${JSON.stringify({ format: FORMAT, key, call_id, isCommand, repeat })}\n`, "a");
  return { id: traceIdOf(key, repeat), isEcho };
}

export function parseStored<T>(json: string, schema: z.ZodType<T>): T | null {
  try {
    // Compiling a parser would take longer than checking without it.
    return schema.parse(JSON.parse(json), { jitless: true });
  } catch {
    return null;
  }
}

export function linesIn(file: string): string[] {
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n") : [];
}

/** Removes what no later event will ask for. */
export function forgetOld(workspace: Workspace): void {
  for (const folder of [folderOf(workspace), journalFolder()].filter(fs.existsSync)) {
    for (const name of fs.readdirSync(folder)) {
      const age = Date.now() - (statsAt(path.join(folder, name))?.mtimeMs ?? Date.now());
      if (age > (name.endsWith(".files") ? FILES_KEPT_MS : SESSION_KEPT_MS)) removeFile(path.join(folder, name));
    }
  }
}
