import fs from "node:fs";
import path from "node:path";
import { setImmediate as pause } from "node:timers/promises";
import { generatedTest } from "../workspace/read/generated-files";
import { isProtected } from "../workspace/read/resolve-path";
import { stampOf, statsAt } from "../workspace/read/stamp";
import type { Workspace } from "../workspace/workspace";
import { loadSummaries, saveSummaries } from "./saved-summaries";
import { type FileSummary, summarizeFile } from "./summarize-file";

export interface IndexedFile {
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

/** File times are coarse, so a second change this soon after the first may leave the same stamp. */
const SETTLING_MS = 2000;
const PAUSE_EVERY_MS = 25;
/** With fewer new files than this, reading them again costs less than keeping the index. */
const WORTH_SAVING = 2000;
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
  #listings = new Map<string, Listing>();
  #saved: Map<string, IndexedFile> | null = null;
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
    this.#saved ??= loadSummaries(this.workspace);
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
        listing = { stamp: settledStamp(stats), rules, ...this.#entriesOf(folder, isGenerated, listing) };
      }
      listings.set(folder, listing);
      for (const file of listing.files) files.push(file);
      for (const inner of listing.folders.toReversed()) ahead.push(inner);
      if (performance.now() > this.#pauseAt) await this.#pause();
    }
    this.#saved.clear();
    this.#listings = listings;
    this.skipped = [...listings.values()].flatMap(({ skipped }) => skipped);
    this.files = files.sort((first, second) => (first.path < second.path ? -1 : 1));
  }

  #entriesOf(
    folder: string,
    isGenerated: (relative: string, isFolder: boolean) => boolean,
    earlier: Listing | undefined,
  ): Pick<Listing, "files" | "folders" | "skipped"> {
    const known = new Map(earlier?.files.map((file) => [file.path, file]));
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
      else files.push(known.get(relative) ?? this.#saved?.get(relative) ?? unread);
    }
    return { files, folders, skipped };
  }

  async #read(): Promise<void> {
    for (const [count, file] of this.files.entries()) {
      const stats = statsAt(`${this.workspace.root}/${file.path}`);
      if (!stats || stampOf(stats) !== file.stamp) {
        file.stamp = stats ? settledStamp(stats) : Number.NaN;
        file.summary = summarizeFile(this.workspace, file.path, stats?.size ?? 0);
        if (!Number.isNaN(file.stamp)) this.#unsaved += 1;
      }
      if (count % 64 === 0 && performance.now() > this.#pauseAt) await this.#pause();
    }
    this.isBuilt = true;
    if (this.#unsaved < WORTH_SAVING) return;
    saveSummaries(this.workspace, this.files);
    this.#unsaved = 0;
  }

  /** Lets the thread answer the picker, which does not wait for a long pass. */
  async #pause(): Promise<void> {
    await pause();
    this.#pauseAt = performance.now() + PAUSE_EVERY_MS;
  }
}

function settledStamp(stats: fs.Stats): number {
  return Math.abs(Date.now() - stats.ctimeMs) < SETTLING_MS ? Number.NaN : stampOf(stats);
}

export function entriesIn(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}
