import { processWide } from "../protocol/process-wide";
import { shorten } from "../protocol/unicode";
import { inputDigest } from "../run/input-log";
import { actionsIn, objectIn, textIn } from "../traces/loose-json";
import { stampAt } from "../workspace/read/stamp";
import type { Workspace } from "../workspace/workspace";
import { findGoldens, type GoldenFile, readGolden } from "./golden-files";
import type { Golden } from "./golden-format";

const MAX_TITLE_CHARS = 200;
const MAX_LISTED = 20;

/** What a golden pins, small enough for a list. */
export interface Pins {
  kind: "replay" | "static";
  /** The request, or else the reply's summary. */
  title: string;
  scripted: boolean;
  /** Null in a static fixture, which only says whether its reply is valid. */
  outcome: string | null;
  error_code: string | null;
  codes: string[];
  causes: string[];
  protocols: string[];
  paths: string[];
}

export interface CatalogueEntry {
  path: string;
  /** Two goldens with one digest test the same thing. Null, like `pins`, if the file can't be read. */
  digest: string | null;
  pins: Pins | null;
  /** Its latest test by this process, since the file last changed. */
  last_result: { ok: boolean; reason: string | null; at: number } | null;
}

const cache = processWide("goldens", () => new Map<string, { stamp: string; entry: CatalogueEntry }>());

/** The workspace's goldens, in order. A file is read again only when its size, times or inode have changed. */
export function listGoldens(workspace: Workspace): CatalogueEntry[] {
  return findGoldens(workspace).map((file) => catalogueEntry(workspace, file));
}

/** The path of the golden that stands for each input digest. Only files that have changed are read. */
export function goldenDigests(workspace: Workspace): Map<string, string> {
  const paths = new Map<string, string>();
  for (const { digest, pins, path } of listGoldens(workspace)) {
    if (digest !== null && pins?.kind === "replay" && !paths.has(digest)) paths.set(digest, path);
  }
  return paths;
}

/** The codes that some golden makes the engine give. A static fixture runs no edit, so it covers none. */
export function goldenCodes(workspace: Workspace): Set<string> {
  return new Set(listGoldens(workspace).flatMap(({ pins }) => (pins?.kind === "replay" ? pins.codes : [])));
}

/** Changes when a golden is added, changed or removed. */
export function goldensStamp(workspace: Workspace): string {
  return findGoldens(workspace)
    .map((file) => `${file.path} ${stampOf(file)}`)
    .join("\n");
}

/** One golden's entry. It is the cached object, so a `last_result` that is set on it lasts until the file changes. */
export function catalogueEntry(workspace: Workspace, file: GoldenFile): CatalogueEntry {
  const { path } = file;
  const [key, stamp] = [`${workspace.root}/${path}`, stampOf(file)];
  const known = cache.get(key);
  if (known?.stamp === stamp) return known.entry;
  const golden = readGolden(file);
  const entry: CatalogueEntry = golden.ok
    ? { path, digest: digestOf(golden.value), pins: pinsOf(golden.value), last_result: null }
    : { path, digest: null, pins: null, last_result: { ok: false, reason: golden.message, at: Date.now() } };
  cache.set(key, { stamp, entry });
  return entry;
}

/** The digest of its input log, which its trace has too. A static fixture has only its reply and verdict. */
export function digestOf({ replay, protocol, mode, reply, validation_outcome, error_code }: Golden): string {
  return inputDigest(replay?.log ?? { protocol, mode, reply, validation_outcome, error_code });
}

function pinsOf(golden: Golden): Pins {
  const { replay, reply, scripted } = golden;
  const title = shorten(replay?.log.start.goal || (textIn(objectIn(reply)?.summary) ?? ""), MAX_TITLE_CHARS);
  const brief = (texts: string[]): string[] => texts.slice(0, MAX_LISTED).map((text) => shorten(text, MAX_TITLE_CHARS));
  if (replay) {
    const { outcome, error_code, error_codes, causes, protocol_attempts, files } = replay.expect;
    const lists = { codes: brief(error_codes), causes: brief(causes), protocols: brief(protocol_attempts) };
    return { kind: "replay", title, scripted, outcome, error_code, ...lists, paths: brief(Object.keys(files)) };
  }
  const code = codeIn(golden.error_code);
  const paths = brief([...new Set(actionsIn(reply).flatMap(({ path }) => textIn(path) ?? []))]);
  const lists = { codes: code ? [code] : [], causes: [], protocols: [`v${golden.protocol}`], paths };
  return { kind: "static", title, scripted, outcome: null, error_code: code, ...lists };
}

/** papa-yu's `error_code` is sometimes a whole sentence. */
export function codeIn(errorText: string | null): string | null {
  return /\bERR_[A-Z0-9_]{1,80}/.exec(errorText ?? "")?.[0] ?? null;
}

function stampOf({ location }: GoldenFile): string {
  return location.ok ? String(stampAt(location.value)) : location.message;
}
