import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { pathToFileURL } from "node:url";
import type { Usage } from "../../protocol/usage";
import { removeTree } from "../../system/rename-and-remove";
import { quietly } from "../../system/system-error";
import { type JsonObject, objectIn, objectsIn, parseObject, stringIn, textIn, timeIn } from "../../traces/loose-json";
import { eventsOfCall, type Log, type LogEvent, type Reply } from "../log/log-reader";
import { hasFailed, jsonParts, numberedRuns, textsOf, tokensOf } from "../log/rows";

const SQLITE = "SQLite format 3\0";
const IDLE_PART = /^(text|reasoning|patch|file|agent|subtask|retry|compaction|snapshot|step-start|step-finish)$/;
const GUTTER = /^(\d+)[:|] /;

/** A database and an export both come to these: a session, then each of its messages. */
type Entry = { session: JsonObject } | { info: JsonObject; parts: JsonObject[] };

export async function* readLog(log: Log): AsyncGenerator<LogEvent> {
  let session: JsonObject = {};
  for await (const entry of log.opening.startsWith(SQLITE) ? entriesOfDatabase(log) : entriesOfExport(log)) {
    if ("session" in entry) {
      session = entry.session;
      const commit = timeIn(objectIn(session.time)?.created) ?? 0;
      yield { type: "session", id: String(session.id), folder: textIn(session.directory), commit };
      continue;
    }
    const { info, parts } = entry;
    const at = timeIn(objectIn(info.time)?.created);
    if (info.role === "user") {
      const said = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? (textIn(part.text) ?? []) : []));
      // `opencode run` puts quotes around an argument that has a space.
      const text = said
        .join("\n")
        .replace(/^"((?:[^"\\]|\\.)*)"\s*$/s, (_, inner: string) => inner.replaceAll('\\"', '"'));
      yield text ? { type: "request", text, at } : { type: "gap" };
      continue;
    }
    const [model, provider, version] = [info.modelID, info.providerID, session.version].map(textIn);
    const reply = { model, provider, version, usage: usageIn(objectIn(info.tokens)) };
    yield { type: "reply", reply };
    const top = textIn(objectIn(info.path)?.root) ?? String(session.directory);
    for (const part of parts) {
      const tree = textIn(part.snapshot);
      if (tree) yield { type: "snapshot", tree, top, objects: snapshotObjects(log, String(session.projectID), top) };
      if (part.type !== "tool" && !IDLE_PART.test(String(part.type))) log.count("unknown_rows");
      if (part.type === "tool") yield* eventsOf(log, part, reply, at);
    }
  }
}

function usageIn(tokens: JsonObject | null): Usage | null {
  if (!tokens) return null;
  const { input, output, reasoning, cache } = tokens;
  const { read: cached, write: cacheWrite } = objectIn(cache) ?? {};
  return tokensOf([input, cached, cacheWrite], [output, reasoning], { cached, cacheWrite, reasoning });
}

/** The snapshots lie beside the database: in a folder for each working tree, or in older versions for each project. */
function snapshotObjects({ file }: Log, project: string, top: string): string | null {
  if (file === null || !/^\w+$/.test(project)) return null;
  const store = path.join(file, "..", "snapshot", project);
  const folders = [createHash("sha1").update(top).digest("hex"), "."].map((name) => path.join(store, name, "objects"));
  return folders.find((folder) => fs.existsSync(folder)) ?? null;
}

function eventsOf(log: Log, part: JsonObject, reply: Reply, repliedAt: number | null): LogEvent[] {
  const [tool, state] = [String(part.tool), objectIn(part.state) ?? {}];
  const [input, metadata, time] = [objectIn(state.input) ?? {}, objectIn(state.metadata) ?? {}, objectIn(state.time)];
  if (state.status !== "completed" && state.status !== "error") {
    if (Object.hasOwn(log.agent.tools, tool)) log.count("unanswered");
    return [];
  }
  const output = stringIn(state.error ?? state.output) ?? "";
  if (tool === "read") return seen(textIn(input.filePath), output);

  const at = timeIn(time?.start) ?? repliedAt;
  const call = { id: String(part.callID), tool, input, folder: textIn(input.workdir), at, reply };
  const failed = state.status === "error" || hasFailed(metadata.exit) === true;
  // Older versions logged both texts. The diff beside them has lost its indentation, so it is of no use.
  const { before, after } = objectIn(metadata.filediff) ?? {};
  const evidence = textsOf(metadata.exists === false, before, after);
  return eventsOfCall(log.agent, call, { output, failed, at: timeIn(time?.end), evidence });
}

function seen(path: string | null, output: string): LogEvent[] {
  const [run] = numberedRuns(output, GUTTER);
  // A very long line is cut.
  if (!path || !run || run.lines.some((line) => line.length > 2000)) return [];
  return [{ type: "lines", path, ...run, reachesEnd: /^\(End of file - total \d+ lines\)$/m.test(output) }];
}

async function* entriesOfExport(log: Log): AsyncGenerator<Entry> {
  for await (const { key, value } of jsonParts(log, ["$.info", "$.messages.*"])) {
    yield key === "info" ? { session: value } : { info: objectIn(value.info) ?? {}, parts: objectsIn(value.parts) };
  }
}

async function* entriesOfDatabase(log: Log): AsyncGenerator<Entry> {
  if (log.file !== null) return yield* entriesOfFile(log, log.file);
  // SQLite can't read a stream.
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-"));
  try {
    await pipeline(log.bytes, fs.createWriteStream(path.join(folder, "opencode.db")));
    yield* entriesOfFile(log, path.join(folder, "opencode.db"));
  } finally {
    // On Windows libsql still holds the copy, which is then left to the system.
    quietly(() => removeTree(folder));
  }
}

async function* entriesOfFile(log: Log, file: string): AsyncGenerator<Entry> {
  const { default: Database } = await import("libsql");
  // Even a reader makes SQLite put two files beside a database at rest, unless it is told that nothing will change.
  const mode = fs.existsSync(`${file}-wal`) ? "mode=ro" : "immutable=1";
  const database = new Database(`${pathToFileURL(file)}?${mode}`, { timeout: 5000 });
  const query = (sql: string): ((...given: unknown[]) => JsonObject[]) => {
    const statement = database.prepare(sql);
    return (...given) => statement.all(given) as JsonObject[];
  };
  try {
    if (query("SELECT 1 FROM sqlite_master WHERE name IN ('session', 'message', 'part')")().length < 3)
      return log.count("unknown_rows");
    const messageIds = query("SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id");
    const message = query("SELECT data FROM message WHERE id = ?");
    const parts = query("SELECT data FROM part WHERE message_id = ? ORDER BY id");
    const sessions = query(
      "SELECT id, project_id, directory, version, time_created FROM session ORDER BY time_created",
    );
    for (const row of sessions()) {
      if (!log.wants(textIn(row.directory))) continue;
      yield { session: { ...row, projectID: row.project_id, time: { created: row.time_created } } };
      for (const { id } of messageIds(row.id)) {
        const info = parseObject(message(id)[0]?.data) ?? {};
        yield { info, parts: parts(id).map(({ data }) => parseObject(data) ?? {}) };
      }
    }
  } finally {
    database.close();
  }
}
