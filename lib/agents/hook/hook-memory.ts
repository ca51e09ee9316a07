// Each event of a hook is a process of its own. This is what one leaves for the next; losing it only costs exactness.

import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { sha256 } from "../../protocol/sha256";
import { removeFile } from "../../system/rename-and-remove";
import type { Workspace } from "../../workspace/workspace";
import { keyOfCall, traceIdOf } from "../call/call-id";
import type { CallFiles, EditCall } from "../call/edit-call";

const DAY_MS = 86_400_000;
/** The files of a call that the user refused are never asked for. A session may be resumed for as long as its log lasts. */
const LIFETIMES_MS: Record<string, number> = { ".files": DAY_MS, ".calls": 30 * DAY_MS };

/** What has another number is passed over, as if it were lost. */
const FORMAT = 1;

// The schemas are built only when there is something to check, which a payload with no edit never has.
const filesSchema = () =>
  z.object({
    format: z.literal(FORMAT),
    files: z.array(
      z.object({
        path: z.string(),
        before: z.string().nullish(),
        isExact: z.boolean(),
        isProtected: z.boolean().optional(),
      }),
    ),
  });
const callSchema = () => z.object({ format: z.literal(FORMAT), key: z.string(), call_id: z.string() });

const folderOf = ({ stateFolder }: Workspace): string => path.join(stateFolder, "hooks");

function filesOf(workspace: Workspace, call: EditCall): string {
  return path.join(folderOf(workspace), `${sha256(`${call.session} ${call.call_id}`).slice(0, 32)}.files`);
}

/** Keeps a call's files as they are before it runs. */
export function rememberFiles(workspace: Workspace, call: EditCall, files: CallFiles): void {
  const listed = [...files].map(([path, file]) => ({ path, ...file }));
  store(workspace, filesOf(workspace, call), JSON.stringify({ format: FORMAT, files: listed }), "w");
}

/** The files that were kept for a call, if any. They are then forgotten. */
export function recallFiles(workspace: Workspace, call: EditCall): CallFiles | null {
  try {
    const text = fs.readFileSync(filesOf(workspace, call), "utf8");
    const kept = parse(text, filesSchema());
    removeFile(filesOf(workspace, call));
    return kept && new Map(kept.files.map(({ path, before, ...file }) => [path, { before, ...file }]));
  } catch {
    return null;
  }
}

/** The id that an import gives the same call, which for some agents counts the equal calls before it. */
export function traceIdOfCall(workspace: Workspace, call: EditCall): string {
  const { key, canRepeat } = keyOfCall(call);
  if (!canRepeat) return traceIdOf(key, 0);
  const list = path.join(folderOf(workspace), `${sha256(call.session).slice(0, 32)}.calls`);
  const lines = fs.existsSync(list) ? fs.readFileSync(list, "utf8").split("\n") : [];
  const { call_id } = call;
  const schema = callSchema();
  const equal = lines.filter((line) => line.includes(key)).flatMap((line) => parse(line, schema)?.call_id ?? []);
  if (equal.includes(call_id)) return traceIdOf(key, equal.indexOf(call_id));
  store(workspace, list, `${JSON.stringify({ format: FORMAT, key, call_id })}\n`, "a");
  return traceIdOf(key, equal.length);
}

function parse<T>(json: string, schema: z.ZodType<T>): T | null {
  try {
    // Compiling a parser would take longer than checking without it.
    return schema.parse(JSON.parse(json), { jitless: true });
  } catch {
    return null;
  }
}

function store(workspace: Workspace, file: string, text: string, flag: "w" | "a"): void {
  const folder = folderOf(workspace);
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, text, { flag, mode: 0o600 });
    for (const name of fs.readdirSync(folder)) {
      const age = Date.now() - fs.statSync(path.join(folder, name)).mtimeMs;
      if (age > (LIFETIMES_MS[path.extname(name)] ?? Number.POSITIVE_INFINITY)) removeFile(path.join(folder, name));
    }
  } catch {
    // The model still gets its answer from a home folder that is full or read-only.
  }
}
