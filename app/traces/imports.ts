// The imports of this tab. They are kept outside React, so that one goes on, and its report stays, when the page is left.
import { readTabState, useTabState, writeTabState } from "@/app/components/ui/use-tab-state";
import { addReports, emptyReport, type ImportReport } from "@/lib/agents/import/import-report";
import { isErrorCode } from "@/lib/protocol/error-codes";
import { type Result, refuse, succeed } from "@/lib/protocol/result";

export interface Import {
  id: string;
  workspaceId: string;
  kind: "file" | "folder" | "agents";
  name: string;
  /** In bytes. The size is 0 while it is not known. */
  sent: number;
  size: number;
  result: Result<ImportReport> | null;
}

const STORAGE_KEY = "imports";
const NO_IMPORTS: Import[] = [];
const LOG_FILE = /\.(jsonl?|ndjson|md|db)$/i;
const SKIPPED_FOLDER = /^(node_modules|\.git|snapshot|objects)$/;
const OBJECT_FILE = /^[0-9a-f]{64}$/;
const TRACE_FIELD = /"trace_id"|"ONLINE_RESEARCH"/;
const MAX_TRIED_BYTES = 2_000_000;

const stoppers = new Map<string, AbortController>();

export function useImports(): Import[] {
  return useTabState(STORAGE_KEY, NO_IMPORTS)[0];
}

/** A reload ends the imports that are under way, so only the reports outlast it. */
function changeImports(change: (imports: Import[]) => Import[]): void {
  const imports = change(readTabState(STORAGE_KEY, NO_IMPORTS));
  const reports = imports.filter(({ result }) => result);
  writeTabState(STORAGE_KEY, imports, reports);
}

/** Cancels an import, or takes its report away. */
export function dismissImport({ id }: Import): void {
  stoppers.get(id)?.abort();
  changeImports((imports) => imports.filter((entry) => entry.id !== id));
}

type Work = (update: (change: Partial<Import>) => void, signal: AbortSignal) => Promise<Result<ImportReport>>;

async function runImport(start: Pick<Import, "workspaceId" | "kind" | "name">, work: Work): Promise<void> {
  const id = `${Date.now()} ${Math.random()}`;
  const stopper = new AbortController();
  const update = (change: Partial<Import>): void =>
    changeImports((imports) => imports.map((entry) => (entry.id === id ? { ...entry, ...change } : entry)));
  stoppers.set(id, stopper);
  const begun = { ...start, id, sent: 0, size: 0, result: null };
  changeImports((imports) => [...imports.filter(({ name, result }) => name !== start.name || !result), begun]);
  const unreadable = (): Result<ImportReport> => refuse("ERR_IO", `The browser could not read ${start.name}.`);
  update({ result: await work(update, stopper.signal).catch(unreadable) });
  stoppers.delete(id);
}

/** What the server can import by itself, with no upload. */
const PLACES = {
  agents: { name: "Your agents' logs", from: "all" },
  folder: { name: "This folder", from: "workspace" },
};

export function importPlace(workspaceId: string, kind: keyof typeof PLACES): Promise<void> {
  const { name, from } = PLACES[kind];
  return runImport({ workspaceId, kind, name }, (_, signal) => post({ workspace: workspaceId, from }, null, signal));
}

export async function importFiles(workspaceId: string, items: (File | FileSystemDirectoryEntry)[]): Promise<void> {
  for (const item of items) {
    const isFile = item instanceof File;
    await runImport({ workspaceId, kind: isFile ? "file" : "folder", name: item.name }, async (update, signal) => {
      const files: Sent[] = isFile ? [{ file: item, name: item.name }] : await filesUnder(item);
      update({ size: files.reduce((sum, { file }) => sum + file.size, 0) });
      let [report, done] = [emptyReport(), 0];
      for (const { file, ...about } of files) {
        const asked = { workspace: workspaceId, changed: String(file.lastModified), ...about };
        const result = await post(asked, file, signal, (sent) => update({ sent: done + sent }));
        if (!result.ok) return result;
        report = addReports(report, result.value);
        done += file.size;
      }
      return succeed(report);
    });
  }
}

interface Sent {
  file: File;
  name: string;
  found?: "file" | "trace" | "object";
}

/** Only what may be a log or a trace is sent, and the texts that traces name. The server tells by the content what it is. */
async function filesUnder(folder: FileSystemDirectoryEntry): Promise<Sent[]> {
  const entries = await entriesOf(folder);
  const sent = await filesAmong(entries, LOG_FILE, "file");
  const json = sent.filter(({ name }) => name.endsWith(".json"));
  if (await hasTrace(json)) for (const one of json) one.found = "trace";

  const folders = entries.filter((entry): entry is FileSystemDirectoryEntry => entry.isDirectory);
  const inner: Sent[][] = [];
  for (const each of folders) if (!SKIPPED_FOLDER.test(each.name)) inner.push(await filesUnder(each));
  const objects = inner.flat().some(({ found }) => found === "trace") && folders.find(({ name }) => name === "objects");
  const texts = objects ? await filesAmong(await entriesOf(objects), OBJECT_FILE, "object") : [];
  return [texts, sent, ...inner].flat();
}

async function hasTrace(files: Sent[]): Promise<boolean> {
  for (const { file } of files) if (TRACE_FIELD.test(await file.slice(0, MAX_TRIED_BYTES).text())) return true;
  return false;
}

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const more = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (more.length === 0) return entries;
    entries.push(...more);
  }
}

function filesAmong(entries: FileSystemEntry[], names: RegExp, found: Sent["found"]): Promise<Sent[]> {
  const wanted = entries.filter((entry): entry is FileSystemFileEntry => entry.isFile && names.test(entry.name));
  return Promise.all(
    wanted.map(async (entry) => {
      const file = await new Promise<File>((resolve, reject) => entry.file(resolve, reject));
      return { file, name: entry.fullPath.slice(1), found };
    }),
  );
}

/** The server reads as it works, so the share that is sent is the share that is done. */
function post(
  asked: Record<string, string>,
  file: File | null,
  signal: AbortSignal,
  onProgress: (sentBytes: number) => void = () => {},
): Promise<Result<ImportReport>> {
  return new Promise((resolve) => {
    // fetch can't tell how much of a body has gone.
    const request = new XMLHttpRequest();
    request.open("POST", `/api/import?${new URLSearchParams(asked)}`);
    request.responseType = "json";
    request.upload.addEventListener("progress", ({ loaded }) => onProgress(loaded));
    request.addEventListener("loadend", () => {
      if (request.status === 200) return resolve(succeed(request.response));
      const { error_code = "", error_message = "" }: Record<string, string> = request.response ?? {};
      const lost = "The import was cut off. Importing again is safe.";
      resolve(isErrorCode(error_code) ? refuse(error_code, error_message) : refuse("ERR_IO", lost));
    });
    request.send(file);
    if (signal.aborted) request.abort();
    signal.addEventListener("abort", () => request.abort());
  });
}
