// What earlier imports have read, so that a log with nothing new is not opened again. It is a cache.

import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { readStoredJson, storedFormat, writeStoredJson } from "../../system/stored-json";
import { hasTrace, listTraceIds } from "../../traces/read-trace";
import type { Workspace } from "../../workspace/workspace";
import type { ImportReport } from "./import-report";

/** What came of a log. `agent` is null for a file that held no session that was wanted. */
const summarySchema = z.object({
  agent: z.string().nullable(),
  ids: z.array(z.string()),
  unknown_rows: z.number(),
  unanswered: z.number(),
});
const ledgerSchema = z.object({
  /** By a log's path. */
  logs: z.record(z.string(), summarySchema.extend({ stamp: z.string() })),
  /** By a digest of a call: the session that made it, and its trace. */
  calls: z.record(z.string(), z.tuple([z.string(), z.string()])),
});
const ledgerFormat = storedFormat({ upgrades: [], schema: () => ledgerSchema });

export type LogSummary = z.infer<typeof summarySchema>;

export class Ledger {
  private readonly file: string;
  private readonly content: z.infer<typeof ledgerSchema>;
  private traceIds: Set<string> | undefined;
  /** The traces of this import, which may not be stored yet. */
  private readonly claimed = new Set<string>();
  private hasChanged = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly report: ImportReport,
  ) {
    this.file = path.join(workspace.stateFolder, "imported-logs.json");
    const stored = readStoredJson(this.file, ledgerFormat);
    this.content = (stored.ok && stored.value) || { logs: {}, calls: {} };
  }

  /** Counts a log as it was counted before, if it was read as it is now and none of its traces has been removed since. */
  recount(log: string, stamp: string): boolean {
    const [{ report }, entry] = [this, this.content.logs[log]];
    if (entry?.stamp !== stamp) return false;
    this.traceIds ??= new Set(listTraceIds(this.workspace));
    if (!entry.ids.every((id) => this.traceIds?.has(id))) return false;
    if (entry.agent) report.logs[entry.agent] = (report.logs[entry.agent] ?? 0) + 1;
    report.skipped += entry.ids.length;
    report.unknown_rows += entry.unknown_rows;
    report.unanswered += entry.unanswered;
    return true;
  }

  note(log: string, stamp: string, summary: LogSummary): void {
    this.content.logs[log] = { ...summary, stamp };
    this.hasChanged = true;
  }

  /** Whether a call is this session's to record. It is not if another session has a trace of it. */
  claim(call: string, session: string, traceId: string): boolean {
    const [owner = session, ownTrace = ""] = this.content.calls[call] ?? [];
    if (owner !== session && (this.claimed.has(ownTrace) || hasTrace(this.workspace, ownTrace))) return false;
    this.claimed.add(traceId);
    this.hasChanged ||= ownTrace !== traceId;
    this.content.calls[call] = [session, traceId];
    return true;
  }

  /** One that can't be written only costs time at the next import. */
  save(): void {
    if (!this.hasChanged) return;
    // The thread may have failed on an edit after its log was read to the end.
    for (const { file } of this.report.unreadable) delete this.content.logs[file];
    // Agents delete their old logs.
    for (const log of Object.keys(this.content.logs)) if (!fs.existsSync(log)) delete this.content.logs[log];
    writeStoredJson(this.file, ledgerFormat, this.content);
    this.hasChanged = false;
  }
}
