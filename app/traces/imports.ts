// The imports of this tab. They are kept outside React, so that one goes on, and its report stays, when the page is left.
import { useSyncExternalStore } from "react";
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

const STORAGE_KEY = "papayu:imports";
const NO_IMPORTS: Import[] = [];
const LOG_FILE = /\.(jsonl?|ndjson|md|db)$/i;
const SKIPPED_FOLDER = /^(node_modules|\.git|snapshot|objects)$/;

const listeners = new Set<() => void>();
const stoppers = new Map<string, AbortController>();
let imports: Import[] | undefined;

export function useImports(): Import[] {
  return useSyncExternalStore(subscribe, currentImports, () => NO_IMPORTS);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function currentImports(): Import[] {
  try {
    imports ??= JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]") as Import[];
  } catch {
    imports = [];
  }
  return imports;
}

function setImports(next: Import[]): void {
  imports = next;
  for (const listener of listeners) listener();
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(next.filter(({ result }) => result)));
  } catch {
    // Storage is full or switched off; the reports still last until a reload.
  }
}

/** Cancels an import, or takes its report away. */
export function dismissImport({ id }: Import): void {
  stoppers.get(id)?.abort();
  setImports(currentImports().filter((entry) => entry.id !== id));
}

type Work = (update: (change: Partial<Import>) => void, signal: AbortSignal) => Promise<Result<ImportReport>>;

async function runImport(start: Pick<Import, "workspaceId" | "kind" | "name">, work: Work): Promise<void> {
  const id = `${Date.now()} ${Math.random()}`;
  const stopper = new AbortController();
  const update = (change: Partial<Import>): void =>
    setImports(currentImports().map((entry) => (entry.id === id ? { ...entry, ...change } : entry)));
  stoppers.set(id, stopper);
  const others = currentImports().filter(({ name, result }) => name !== start.name || !result);
  setImports([...others, { ...start, id, sent: 0, size: 0, result: null }]);
  const unreadable = (): Result<ImportReport> => refuse("ERR_IO", `The browser could not read ${start.name}.`);
  update({ result: await work(update, stopper.signal).catch(unreadable) });
  stoppers.delete(id);
}

export function importFromAgents(workspaceId: string): Promise<void> {
  return runImport({ workspaceId, kind: "agents", name: "Your agents' logs" }, (_, signal) =>
    post({ workspace: workspaceId, from: "all" }, null, signal),
  );
}

export function importOpenFolder(workspaceId: string): Promise<void> {
  return runImport({ workspaceId, kind: "folder", name: "This folder" }, (_, signal) =>
    post({ workspace: workspaceId, from: "workspace" }, null, signal),
  );
}

export async function importFiles(workspaceId: string, items: (File | FileSystemDirectoryEntry)[]): Promise<void> {
  for (const item of items) {
    const isFile = item instanceof File;
    await runImport({ workspaceId, kind: isFile ? "file" : "folder", name: item.name }, async (update, signal) => {
      const files = isFile ? [item] : await filesUnder(item);
      update({ size: files.reduce((sum, { size }) => sum + size, 0) });
      let [report, done] = [emptyReport(), 0];
      for (const file of files) {
        const asked = { workspace: workspaceId, ...(!isFile && { found: "" }) };
        const result = await post(asked, file, signal, (sent) => update({ sent: done + sent }));
        if (!result.ok) return result;
        report = addReports(report, result.value, isFile ? undefined : file.name);
        done += file.size;
      }
      return succeed(report);
    });
  }
}

/** Only what may be a log is sent. The server tells by the content whether it is one. */
async function filesUnder(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const reader = folder.createReader();
  const files: File[] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files;
    for (const entry of entries) {
      if (entry.isDirectory && !SKIPPED_FOLDER.test(entry.name))
        files.push(...(await filesUnder(entry as FileSystemDirectoryEntry)));
      if (!entry.isFile || !LOG_FILE.test(entry.name)) continue;
      files.push(await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)));
    }
  }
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
