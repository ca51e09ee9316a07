import fs from "node:fs";
import path from "node:path";
import { setImmediate as pause } from "node:timers/promises";
import v8 from "node:v8";
import { entriesIn } from "../system/list-folder";
import { quietly } from "../system/system-error";
import { writeAtomically } from "../system/write-atomically";
import { generatedTest } from "../workspace/read/generated-files";
import { isProtected } from "../workspace/read/resolve-path";
import { stampOf, statsAt } from "../workspace/read/stamp";
import type { Workspace } from "../workspace/workspace";
import { type FileSummary, summarizeFile } from "./summarize-file";

interface IndexedFile {
  path: string;
  /** NaN while it can't be trusted. */
  stamp: number;
  /** Null until the file has been read. */
  summary: FileSummary | null;
}

interface Listing {
  stamp: number;
  rules: string;
  files: IndexedFile[];
  folders: string[];
  skipped: string[];
}

type Saved = { version: number; listings: Map<string, Listing> | null };

/** File times are coarse, so a second change this soon after the first may leave the same stamp. */
const SETTLING_MS = 2000;
const PAUSE_EVERY_MS = 25;
/** Reading fewer new bytes than this again costs less than saving the index. To open or list a file counts as bytes too. */
const WORTH_SAVING = 512 * 1024;
const BYTES_A_FILE = 2048;
const BYTES_AN_ENTRY = 512;
/** Raise it with any change to words, definitions, trigrams, or the names that are skipped. */
const CACHE_VERSION = 3;
const GOLDEN = /(?:^|\/)docs\/golden_traces\/.*\.json$/;
/** No action could name a file with a backslash or a control character, and a newline would break a prompt's map. */
const UNNAMEABLE = /[\\\p{Cc}]/u;

/**
 * The regular files of a workspace, less the protected, ignored and generated ones and saved goldens. Links are not
 * followed. It is kept fresh by looking at every stamp again, which unlike a watcher can't miss a change.
 */
export class FileIndex {
  /** Sorted by path. */
  files: IndexedFile[] = [];
  /** The protected, ignored and generated entries of the listed folders. A folder ends with a slash. */
  skipped: string[] = [];
  /** Until the first pass has ended, some files are not listed or not read yet. */
  isBuilt = false;
  #listings: Map<string, Listing> | null = null;
  #unsaved = 0;
  #running: Promise<void> = Promise.resolve();
  #waiting: Promise<void> | null = null;
  #pauseAt = 0;

  constructor(readonly workspace: Workspace) {}

  /** Resolves once the index holds every change made before the call. Calls that come together share one pass. */
  refresh(): Promise<void> {
    const pass = async (): Promise<void> => {
      await pause();
      this.#waiting = null;
      await this.#list();
      await this.#read();
    };
    this.#waiting ??= this.#running.then(pass, pass);
    this.#running = this.#waiting;
    return this.#waiting;
  }

  async #list(): Promise<void> {
    this.#listings ??= loadListings(this.workspace);
    const isGenerated = generatedTest(this.workspace);
    const listings = new Map<string, Listing>();
    const files: IndexedFile[] = [];
    if (!this.isBuilt) this.files = files;
    const ahead = [""];
    for (let folder = ahead.pop(); folder !== undefined; folder = ahead.pop()) {
      const stats = statsAt(`${this.workspace.root}/${folder}`.replace(/(?<=.)\/$/, ""));
      if (!stats?.isDirectory()) continue;
      const rules = isGenerated.versionIn(folder);
      let listing = this.#listings.get(folder);
      if (listing?.stamp !== stampOf(stats) || listing.rules !== rules) {
        listing = { stamp: settledStamp(stats), rules, ...this.#entriesOf(folder, isGenerated) };
        if (!Number.isNaN(listing.stamp)) this.#unsaved += BYTES_AN_ENTRY * listing.files.length;
      }
      listings.set(folder, listing);
      for (const file of listing.files) files.push(file);
      for (const inner of listing.folders.toReversed()) ahead.push(inner);
      if (performance.now() > this.#pauseAt) await this.#pause();
    }
    this.#listings = listings;
    this.skipped = [...listings.values()].flatMap(({ skipped }) => skipped);
    this.files = files.sort((first, second) => (first.path < second.path ? -1 : 1));
  }

  #entriesOf(folder: string, isGenerated: ReturnType<typeof generatedTest>): Omit<Listing, "stamp" | "rules"> {
    const known = new Map(this.#listings?.get(folder)?.files.map((file) => [file.path, file]));
    const files: IndexedFile[] = [];
    const folders: string[] = [];
    const skipped: string[] = [];
    for (const entry of entriesIn(path.join(this.workspace.root, folder))) {
      const relative = folder + entry.name;
      const isFolder = entry.isDirectory();
      if (!(isFolder || entry.isFile()) || UNNAMEABLE.test(entry.name) || GOLDEN.test(relative)) continue;
      const unread = { path: relative, stamp: Number.NaN, summary: null };
      const isSkipped = isProtected(this.workspace, relative) || isGenerated(relative, isFolder);
      if (isSkipped) skipped.push(isFolder ? `${relative}/` : relative);
      else if (isFolder) folders.push(`${relative}/`);
      else files.push(known.get(relative) ?? unread);
    }
    return { files, folders, skipped };
  }

  async #read(): Promise<void> {
    for (const [count, file] of this.files.entries()) {
      const stats = statsAt(`${this.workspace.root}/${file.path}`);
      if (!stats || stampOf(stats) !== file.stamp) {
        file.stamp = stats ? settledStamp(stats) : Number.NaN;
        file.summary = summarizeFile(this.workspace, file.path, stats?.size ?? 0);
        if (!Number.isNaN(file.stamp))
          this.#unsaved += BYTES_A_FILE + (file.summary.kind === "text" ? (stats?.size ?? 0) : 0);
      }
      if (count % 64 === 0 && performance.now() > this.#pauseAt) await this.#pause();
    }
    this.isBuilt = true;
    if (this.#unsaved < WORTH_SAVING) return;
    const saved: Saved = { version: CACHE_VERSION, listings: this.#listings };
    // A full or read-only disk only makes the next start slower.
    quietly(() => writeAtomically(cacheOf(this.workspace), v8.serialize(saved), { mode: 0o600 }));
    this.#unsaved = 0;
  }

  /** Lets the thread answer the picker, which does not wait for a long pass. */
  async #pause(): Promise<void> {
    await pause();
    this.#pauseAt = performance.now() + PAUSE_EVERY_MS;
  }
}

const cacheOf = (workspace: Workspace): string => path.join(workspace.stateFolder, "file-index.cache");

/** The index outlasts the process, so that each `papayu run` does not read every file again. Empty if it can't be used. */
function loadListings(workspace: Workspace): Map<string, Listing> {
  const saved: Saved | undefined = quietly(() => v8.deserialize(fs.readFileSync(cacheOf(workspace))));
  return new Map(saved?.version === CACHE_VERSION ? saved.listings : []);
}

function settledStamp(stats: fs.Stats): number {
  return Math.abs(Date.now() - stats.ctimeMs) < SETTLING_MS ? Number.NaN : stampOf(stats);
}
