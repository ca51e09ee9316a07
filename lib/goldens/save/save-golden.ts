import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../../protocol/result";
import { withholdSecrets } from "../../secrets/gate";
import type { Settings } from "../../settings/settings";
import type { JsonObject } from "../../traces/loose-json";
import { readInputLog } from "../../traces/read-input-log";
import { readTrace } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import { ownKeys } from "../../traces/trace-gate";
import type { Workspace } from "../../workspace/workspace";
import { catalogueEntry, digestOf } from "../catalogue";
import { findGoldens, type GoldenFile, locate } from "../golden-files";
import { GOLDENS_FOLDER } from "../golden-format";
import { parseGolden } from "../parse-golden";
import { type GoldenResult, testAndRemember } from "../replay/test-golden";
import { replayDocument, staticDocument } from "./golden-document";
import { nameOfText, nextFileName } from "./golden-names";
import { whyPrivate } from "./why-private";
import { createGolden, goldenBytes, whileNumbering } from "./write-golden";

export interface SaveOptions {
  /** A `.json` file, or a folder in which to number one. Relative to the workspace. */
  out?: string;
  name?: string;
  /** Saves the golden although it holds an ignored file, or what looks like a secret. */
  keepSecrets?: boolean;
}

export interface SavedGolden extends GoldenResult {
  /** False if a golden of this run was there already. */
  created: boolean;
}

interface UnsavedGolden {
  bytes: Buffer;
  digest: string;
  name: string;
  /** Where it goes unless the user says otherwise. */
  folder: string;
  /** What to ask the user about before it is written. */
  secret: string | null;
}

/** Saves a trace as a golden, unless one stands for it already, and tests that file at once. */
export async function saveGolden(
  { workspace, settings }: { workspace: Workspace; settings: Settings },
  traceId: string,
  options: SaveOptions = {},
): Promise<Result<SavedGolden>> {
  const stored = readTrace(workspace, traceId);
  const unsaved = stored.ok ? prepareGolden(workspace, settings, stored.value.trace, options) : stored;
  if (!unsaved.ok) return unsaved;
  const placed = await whileNumbering(workspace, () => place(workspace, unsaved.value, options.out));
  if (!placed.ok) return placed;
  const { file, created } = placed.value;
  return succeed({ ...testAndRemember(workspace, file), created });
}

function prepareGolden(
  workspace: Workspace,
  settings: Settings,
  trace: Trace,
  options: SaveOptions,
): Result<UnsavedGolden> {
  const name = options.name === undefined ? nameFor(trace) : nameOfText(options.name);
  if (name === "") return refuse("ERR_BAD_INPUT", "Give a name with a letter or a digit in it.");
  const document = documentOf(workspace, trace);
  if (!document.ok) return document;
  const bytes = goldenBytes(document.value);
  if (!bytes.ok) return bytes;
  // Nothing is written that could not be read back.
  const golden = parseGolden(bytes.value);
  if (!golden.ok) return refuse(golden.code, `This trace does not make a golden. ${golden.message}`);
  return succeed({
    bytes: bytes.value,
    digest: digestOf(golden.value),
    name,
    folder: `${GOLDENS_FOLDER}/v${golden.value.protocol}`,
    secret: options.keepSecrets ? null : whyPrivate(workspace, trace, document.value, ownKeys(workspace, settings)),
  });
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

function place(
  workspace: Workspace,
  unsaved: UnsavedGolden,
  out?: string,
): Result<{ file: GoldenFile; created: boolean }> {
  const isTwin = (file: GoldenFile): boolean => catalogueEntry(workspace, file).digest === unsaved.digest;
  const twin = findGoldens(workspace, out).find(isTwin);
  if (twin) return succeed({ file: twin, created: false });
  if (unsaved.secret) {
    const message = `The golden would hold ${unsaved.secret}. Masking it would break the hashes.`;
    return refuse("ERR_LIKELY_SECRET", message);
  }
  const file = newFile(workspace, out ?? unsaved.folder, unsaved.name);
  const created = createGolden(file, unsaved.bytes);
  return created.ok ? succeed({ file, created: true }) : created;
}

function newFile(workspace: Workspace, given: string, name: string): GoldenFile {
  const named = locate(workspace, given);
  if (!named.location.ok) return named;
  const isFile = fs.statSync(named.location.value, { throwIfNoEntry: false })?.isDirectory() === false;
  if (isFile || /\.json$/i.test(given)) return named;
  return locate(workspace, path.join(given, nextFileName(named.location.value, name)));
}
