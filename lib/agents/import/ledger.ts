// What earlier imports have read, so that a log with nothing new is not opened again. It is a cache.

import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { namesIn } from "../../system/list-folder";
import { readStoredJson, storedFormat, writeStoredJson } from "../../system/stored-json";
import { dataFileExists } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";

const ledgerFormat = storedFormat({
  upgrades: [],
  schema: () =>
    z.object({
      /** By a log's path. `agent` is null for a file that held no session that was wanted. */
      logs: z.record(
        z.string(),
        z.object({
          stamp: z.string(),
          agent: z.string().nullable(),
          ids: z.array(z.string()),
          unknown_rows: z.number(),
          unanswered: z.number(),
        }),
      ),
      /** By a digest of a call: the session that made it, and its trace. */
      calls: z.record(z.string(), z.tuple([z.string(), z.string()])),
    }),
});

type Content = z.infer<ReturnType<typeof ledgerFormat.schema>>;
export type LogEntry = Content["logs"][string];

export class Ledger {
  private readonly file: string;
  private readonly content: Content;
  private traceFiles: Set<string> | undefined;
  private hasChanged = false;

  constructor(private readonly workspace: Workspace) {
    this.file = path.join(workspace.stateFolder, "imported-logs.json");
    const stored = readStoredJson(this.file, ledgerFormat);
    this.content = (stored.ok && stored.value) || { logs: {}, calls: {} };
  }

  /** What came of a log, if it was read as it is now and none of its traces has been removed since. */
  recall(log: string, stamp: string): LogEntry | null {
    const entry = this.content.logs[log];
    if (entry?.stamp !== stamp) return null;
    this.traceFiles ??= new Set(namesIn(path.join(this.workspace.dataFolder, "traces")));
    return entry.ids.every((id) => this.traceFiles?.has(`${id}.json`)) ? entry : null;
  }

  note(log: string, entry: LogEntry): void {
    this.content.logs[log] = entry;
    this.hasChanged = true;
  }

  /** Whether a call is this session's to record. It is not if another session has a trace of it. */
  claim(call: string, session: string, traceId: string): boolean {
    const [owner = session, ownTrace] = this.content.calls[call] ?? [];
    if (owner !== session && dataFileExists(this.workspace, `traces/${ownTrace}.json`)) return false;
    this.hasChanged ||= ownTrace !== traceId;
    this.content.calls[call] = [session, traceId];
    return true;
  }

  /** One that can't be written only costs time at the next import. */
  save(): void {
    if (!this.hasChanged) return;
    // Agents delete their old logs.
    for (const log of Object.keys(this.content.logs)) if (!fs.existsSync(log)) delete this.content.logs[log];
    writeStoredJson(this.file, ledgerFormat, this.content);
    this.hasChanged = false;
  }
}
