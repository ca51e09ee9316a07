import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { Host } from "../../runner/host";
import { withholdSecrets } from "../../secrets/gate";
import { LOCK_WAIT_MS, withLock } from "../../system/lock";
import { reasonOf } from "../../system/system-error";
import type { JsonObject } from "../../traces/loose-json";
import { readInputLog } from "../../traces/read-input-log";
import { isRunOpen, listTraceIds, readTrace } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import { ownKeys } from "../../traces/trace-gate";
import type { Workspace } from "../../workspace/workspace";
import { catalogueEntry, digestOf } from "../catalogue";
import { findGoldens, type GoldenFile, locate } from "../golden-files";
import { GOLDENS_FOLDER, parseGolden } from "../golden-format";
import { type GoldenResult, testAndRemember } from "../replay/test-golden";
import { replayDocument, staticDocument } from "./golden-document";
import { whyPrivate } from "./why-private";
import { createGolden, goldenBytes, nameOfText, nextFileName } from "./write-golden";

/** File times are coarser than the clock. */
const CLOCK_SLACK_MS = 2000;

export interface SaveOptions {
  /** A `.json` file, or a folder in which to number one. Relative to the workspace. */
  out?: string;
  name?: string;
  /** Saves the golden although it holds an ignored file, or what looks like a secret. */
  keepSecrets?: boolean;
}

/** `created` is false if a golden of this run was there already. */
type SavedGolden = GoldenResult & { created: boolean };

/** Saves a trace as a golden, unless one stands for it already, and tests that file at once. */
export async function saveGolden(host: Host, traceId: string, options: SaveOptions = {}): Promise<Result<SavedGolden>> {
  const { workspace, settings } = host;
  const stored = readTrace(workspace, traceId);
  if (!stored.ok) return stored;
  const { trace } = stored.value;
  const name = options.name === undefined ? nameFor(trace) : nameOfText(options.name);
  if (name === "") return refuse("ERR_BAD_INPUT", "Give a name with a letter or a digit in it.");
  const document = documentOf(workspace, trace);
  if (!document.ok) return document;
  const bytes = goldenBytes(document.value);
  if (!bytes.ok) return bytes;
  // Nothing is written that could not be read back.
  const golden = parseGolden(bytes.value);
  if (!golden.ok) return refuse(golden.code, `This trace does not make a golden. ${golden.message}`);
  const digest = digestOf(golden.value);
  const secret = options.keepSecrets
    ? null
    : whyPrivate(workspace, trace, document.value, ownKeys(workspace, settings));

  const place = (): Result<SavedGolden> => {
    const twin = findGoldens(workspace, options.out).find((file) => catalogueEntry(workspace, file).digest === digest);
    if (twin) return succeed({ ...testAndRemember(workspace, twin), created: false });
    if (secret)
      return refuse("ERR_LIKELY_SECRET", `The golden would hold ${secret}. Masking it would break the hashes.`);
    const file = newFile(workspace, options.out ?? `${GOLDENS_FOLDER}/v${golden.value.protocol}`, name);
    const created = createGolden(file, bytes.value);
    return created.ok ? succeed({ ...testAndRemember(workspace, file), created: true }) : created;
  };
  // Only one process numbers goldens at a time. It is not the workspace's lock, so a running check can save one.
  return withLock(path.join(workspace.stateFolder, "goldens"), LOCK_WAIT_MS, place).catch((error: unknown) =>
    refuse("ERR_IO", `Could not save the golden: ${reasonOf(error)}.`),
  );
}

function documentOf(workspace: Workspace, trace: Trace): Result<JsonObject> {
  if (trace.outcome === "running") return refuse("ERR_BUSY", "This run is still under way. Save it once it has ended.");
  if (trace.mode === "online") {
    return refuse("ERR_BAD_INPUT", "A search makes no edit to test. Save the run that used its answer.");
  }
  // An older import kept the text of a protected file.
  const isImported = trace.agent !== undefined || ["import", "library"].includes(trace.source);
  if (isImported && trace.error_codes.includes("ERR_PROTECTED_PATH")) {
    return refuse("ERR_PROTECTED_PATH", "This edit is of a file that may hold secrets, so it makes no golden.");
  }
  if (trace.config_snapshot.withheld === true) {
    const why = "The hook kept no copy of this file, as it is git-ignored or holds a secret";
    return refuse("ERR_NOT_FOUND", `${why}. A golden of its edit would test nothing.`);
  }
  if (trace.agent && trace.input_log === null) {
    const why = "Its file's text is not known, or the agent did what the engine would not";
    return refuse("ERR_NOT_FOUND", `This edit can't be replayed, so a golden of it would test nothing. ${why}.`);
  }
  const log = readInputLog(workspace, trace);
  return log.ok ? succeed(replayDocument(trace, log.value)) : staticDocument(trace);
}

function nameFor({ goal, summary, error_codes, files, attempts, outcome }: Trace): string {
  const [code = outcome] = error_codes;
  const file = files[0]?.path ?? attempts.flatMap(({ failures }) => failures)[0]?.path ?? "";
  const facts = `${code.replace(/^ERR_/, "")} ${path.posix.basename(file)}`;
  const nameOfWords = (text: string): string => (withholdSecrets(text) === text ? nameOfText(text) : "");
  return nameOfWords(goal) || nameOfWords(summary) || nameOfText(facts) || outcome;
}

function newFile(workspace: Workspace, given: string, name: string): GoldenFile {
  const named = locate(workspace, given);
  if (!named.location.ok) return named;
  const isFile = fs.statSync(named.location.value, { throwIfNoEntry: false })?.isDirectory() === false;
  if (isFile || /\.json$/i.test(given)) return named;
  return locate(workspace, path.join(given, nextFileName(named.location.value, name)));
}

/** The id of the newest run that has ended. It needs no index, and opens only the latest files. */
export function newestEndedRun(workspace: Workspace): Result<string> {
  const writtenAt = (id: string): number =>
    fs.lstatSync(path.join(workspace.dataFolder, "traces", `${id}.json`), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const files = listTraceIds(workspace).map((id) => ({ id, time: writtenAt(id) }));
  let newest: { id: string; time: number } | null = null;
  for (const { id, time } of files.sort((first, second) => second.time - first.time)) {
    // An undo rewrites an old trace, so the latest file may not be the newest run; but none is older than its run.
    if (newest && time + CLOCK_SLACK_MS < newest.time) break;
    const stored = readTrace(workspace, id);
    if (!stored.ok) continue;
    const { trace } = stored.value;
    if (trace.mode === "online" || trace.experiment || isRunOpen(trace)) continue;
    const createdAt = Date.parse(trace.created_at);
    if (!newest || createdAt > newest.time) newest = { id, time: createdAt };
  }
  if (newest) return succeed(newest.id);
  return refuse("ERR_NOT_FOUND", "No run has ended in this workspace yet, so there is nothing to save.");
}
