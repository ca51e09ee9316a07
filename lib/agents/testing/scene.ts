import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { scratchHost } from "../../session/testing/scratch";
import { readObject } from "../../traces/objects";
import { listTraceIds, readTrace } from "../../traces/read-trace";
import { unwrap } from "../../workspace/testing/scratch";
import { type ImportSource, importSource } from "../import/import-source";
import { jsonl } from "./made-up-logs";

export const FILE = "def price(n):\n    return n * 2\n\n\ndef tax(n):\n    return n * 2\n";
export const CHANGED = FILE.replace("tax", "duty");
export const CWD = "/home/dev/shop";

/** A workspace, with a made-up home folder beside it. */
export function scene(files: Record<string, string> = {}) {
  const host = scratchHost(files);
  const { workspace } = host;
  const home = fs.mkdtempSync(path.join(path.dirname(workspace.root), "user-"));
  const put = (name: string, content: string | Uint8Array | unknown[]) => {
    const file = path.join(home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, Array.isArray(content) ? jsonl(content) : content);
    return file;
  };
  const textOf = (hash?: string | null) => (hash ? unwrap(readObject(workspace, hash)) : undefined);
  const traces = () =>
    listTraceIds(workspace)
      .map((id) => unwrap(readTrace(workspace, id)).trace)
      .sort((a, b) => a.created_at.localeCompare(b.created_at))
      .map((trace) => ({
        ...trace,
        cause: trace.attempts[0]?.failures[0]?.cause,
        before: textOf(trace.attempts[0]?.targets[0]?.sha256),
        after: trace.files[0]?.diff ? textOf(trace.files[0]?.sha256_after) : undefined,
        kinds: trace.damage?.map(({ kind }) => kind),
      }));
  const read = async (source: ImportSource) => unwrap(await importSource(workspace, host.settings, source));
  const env = { PATH: process.env.PATH, HOME: home, GIT_COMMITTER_DATE: "2026-01-01T00:00:00Z" } as never;
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: workspace.root,
      env,
      encoding: "utf8",
    }).trim();
  const commit = () => {
    if (!fs.existsSync(path.join(workspace.root, ".git"))) git("init", "-q");
    git("add", "-A");
    git("commit", "-qm", "Save");
    return git("rev-parse", "HEAD");
  };
  const tracesOf = async (content: string | unknown[]) => {
    await read({ path: put("log", content) });
    return traces();
  };
  return { host, workspace, home, put, read, traces, tracesOf, git, commit };
}
