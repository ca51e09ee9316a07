// Each event of a hook is a process of its own. This is what one leaves for the next; losing it only costs exactness.
import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../protocol/sha256";
import { removeFile } from "../system/rename-and-remove";
import { keyOfCall, traceIdOf } from "../traces/agents/call-id";
import type { CallFiles, EditCall } from "../traces/agents/edit-call";
import type { Workspace } from "../workspace/workspace";

const DAY_MS = 86_400_000;
/** The files of a call that the user refused are never asked for. A session may be resumed for as long as its log lasts. */
const LIFETIMES_MS: Record<string, number> = { ".files": DAY_MS, ".calls": 30 * DAY_MS };

const folderOf = ({ stateFolder }: Workspace): string => path.join(stateFolder, "hooks");

function filesOf(workspace: Workspace, call: EditCall): string {
  return path.join(folderOf(workspace), `${sha256(`${call.session} ${call.call_id}`).slice(0, 32)}.files`);
}

/** Keeps a call's files as they are before it runs. */
export function rememberFiles(workspace: Workspace, call: EditCall, files: CallFiles): void {
  store(workspace, filesOf(workspace, call), JSON.stringify([...files]), "w");
}

/** The files that were kept for a call, if any. They are then forgotten. */
export function recallFiles(workspace: Workspace, call: EditCall): CallFiles | null {
  try {
    const files: CallFiles = new Map(JSON.parse(fs.readFileSync(filesOf(workspace, call), "utf8")));
    removeFile(filesOf(workspace, call));
    return files;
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
  const equal = lines.filter((line) => line.startsWith(key));
  const own = `${key} ${JSON.stringify(call.call_id)}`;
  if (equal.includes(own)) return traceIdOf(key, equal.indexOf(own));
  store(workspace, list, `${own}\n`, "a");
  return traceIdOf(key, equal.length);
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
