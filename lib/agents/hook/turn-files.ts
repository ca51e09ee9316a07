// Which files a session has left broken. Only a file that parsed before counts, and only if the session changed it: the
// user may be typing in another.
//
// A command can write any file, so what parsed must be known beforehand. When a turn starts, each file that differs from
// the commit is parsed and noted. Any other is as the commit has it, and is looked up there only if it ends broken.

import path from "node:path";
import { findDamage } from "../../damage/find-damage";
import { languageOf } from "../../damage/languages";
import type { Damage } from "../../engine/damage";
import { entriesIn } from "../../system/list-folder";
import { generatedTest } from "../../workspace/read/generated-files";
import { askGit, gitStatus, repositoryAround } from "../../workspace/read/git-repository";
import { isProtected } from "../../workspace/read/resolve-path";
import { stampAt, statsAt } from "../../workspace/read/stamp";
import type { Workspace } from "../../workspace/workspace";
import type { CallFiles } from "../call/edit-call";
import type { Journal, JournalEntry } from "./hook-memory";
import { fileOnDisk } from "./hooked-calls";

/** The user waits for a turn to start, and to end. What is left over at its start is taken up at the next. */
const BUDGETS_MS = { start: 1000, end: 10_000 };
/** Loading one parser may use up that time on a busy machine, so this many files are looked at anyway. */
const MIN_FILES = 50;
/** Outside a repository, the most files and folders that are looked at, the shallowest first. */
const MAX_WALKED = 5000;
/** A file's time comes from a coarser clock than ours, which may be so far behind. */
const CLOCK_LAG_MS = 10;

export interface BrokenFile {
  damage: Damage;
  text: string;
}

type FileEntry = Extract<JournalEntry, { type: "file" }>;

/** What a session's journal says of one workspace's files. */
export class TurnFiles {
  readonly #noted = new Map<string, FileEntry>();
  /** The spans of time in which a command ran. */
  readonly #commands: { from: number; to: number }[] = [];
  /** Where the files that are not noted stood when the turn began. Empty if there is no commit. */
  #commit = "HEAD";

  constructor(
    private readonly workspace: Workspace,
    private readonly journal: Journal,
  ) {
    let last = { type: "", at: 0 };
    for (const entry of [...journal.entries, { type: "turn_end", at: Date.now() } as const]) {
      if (entry.type === "file" && entry.root === workspace.root) this.#noted.set(entry.path, entry);
      if (!("at" in entry)) continue;
      // Commands overlap, and one that fails or is cancelled may report no end.
      const isOpen = last.type === "command_start" && entry.type !== "turn_start";
      if (isOpen || entry.type === "command_end") this.#commands.push({ from: last.at, to: entry.at });
      if (entry.type === "turn_start" && entry.root === workspace.root) this.#commit = entry.commit;
      last = entry;
    }
  }

  /** Notes the files as the user hands them over. */
  startTurn(): void {
    const commit = this.#git(["rev-parse", "--verify", "--quiet", "HEAD"]).trim();
    const { root } = this.workspace;
    const notes: JournalEntry[] = [{ type: "turn_start", at: Date.now(), root, commit }];
    for (const file of within(BUDGETS_MS.start, this.#changedFiles())) {
      const { note, broken } = this.#look(file);
      // What the session broke in a turn that was cut short is still to be told.
      if (!(broken && this.#wasWrittenByCommand(file))) notes.push(note);
    }
    this.journal.add(notes);
  }

  /** Notes the files of an edit that was applied. */
  noteEdit(files: CallFiles): void {
    const notes = [...files].flatMap(([file, { before, after }]) => {
      // A file that moves has its new text under its old path.
      const texts = [after ?? fileOnDisk(this.workspace, file).before, before];
      if (!mayHaveParser(file) || typeof texts[0] !== "string") return [];
      const parsed =
        this.#noted.get(file)?.parsed ||
        texts.some((text) => typeof text === "string" && !syntaxErrorIn(file, text)) ||
        (this.#commands.length > 0 && this.#parsedBefore(file));
      return { ...this.#noteOf(file, parsed), isEdited: true };
    });
    for (const note of notes) this.#noted.set(note.path, note);
    this.journal.add(notes);
  }

  /** The files that the session has broken. Each is given once, until it has parsed again. */
  endTurn(): BrokenFile[] {
    const edited = [...this.#noted.values()].flatMap(({ path, isEdited }) => (isEdited ? path : []));
    const changed = this.#commands.length > 0 ? this.#changedFiles() : [];
    const written = changed.filter((file) => this.#wasWrittenByCommand(file));
    const gone = changed.filter((file) => !statsAt(path.join(this.workspace.root, file))).slice(0, MIN_FILES);
    const notes: JournalEntry[] = [];
    const found: BrokenFile[] = [];
    for (const file of within(BUDGETS_MS.end, [...edited, ...written])) {
      const { note, broken } = this.#look(file);
      if (broken && (this.#parsedBefore(file) || gone.some((old) => this.#wasMoved(old, broken)))) found.push(broken);
      notes.push(note);
    }
    this.journal.add(notes);
    return found;
  }

  #look(file: string): { note: FileEntry; broken?: BrokenFile } {
    const note = this.#noteOf(file, false);
    const text = fileOnDisk(this.workspace, file).before;
    if (typeof text !== "string") return { note };
    const damage = syntaxErrorIn(file, text);
    return damage ? { note, broken: { damage, text } } : { note: { ...note, parsed: true } };
  }

  #noteOf(file: string, parsed: boolean): FileEntry {
    const { root } = this.workspace;
    return { type: "file", root, path: file, stamp: stampAt(path.join(root, file)), parsed, isEdited: false };
  }

  #parsedBefore(file: string): boolean {
    const noted = this.#noted.get(file);
    if (noted) return noted.parsed;
    const text = this.#committed(file);
    return text !== "" && !syntaxErrorIn(file, text);
  }

  /** A command may have renamed a file too. As for git, it has if a new file has most of the lines of one that is gone. */
  #wasMoved(gone: string, { damage: { path: file }, text }: BrokenFile): boolean {
    if (this.#noted.has(file) || path.extname(gone) !== path.extname(file) || this.#committed(file)) return false;
    const [lines, old] = [new Set(text.split(/\r?\n/)), this.#committed(gone).split(/\r?\n/).filter(Boolean)];
    return old.filter((line) => lines.has(line)).length > old.length / 2 && this.#parsedBefore(gone);
  }

  /** Empty for a file that the commit lacks. */
  #committed(file: string): string {
    return this.#commit && this.#git(["cat-file", "blob", `${this.#commit}:./${file}`]);
  }

  #wasWrittenByCommand(file: string): boolean {
    // Unlike the time of modification, this one is not carried along by `mv` or `cp -p`.
    const at = statsAt(path.join(this.workspace.root, file))?.ctimeMs ?? Number.NaN;
    return this.#commands.some(({ from, to }) => from - CLOCK_LAG_MS <= at && at <= to);
  }

  /** The files that may have a parser, and are neither as they were noted nor as the commit has them. */
  #changedFiles(): string[] {
    const { root } = this.workspace;
    const listed = repositoryAround(root) ? this.#uncommitted() : walk(this.workspace);
    return [...this.#noted.keys(), ...listed].filter(
      (file) => mayHaveParser(file) && this.#noted.get(file)?.stamp !== stampAt(path.join(root, file)),
    );
  }

  #uncommitted(): string[] {
    const dirty = (gitStatus(this.workspace.root)?.changes ?? []).map(({ path }) => path);
    // The agent may have committed its work.
    const since = ["diff-tree", "-r", "-z", "--name-only", "--relative", this.#commit, "HEAD"];
    return [...dirty, ...(this.#commit === "" ? [] : this.#git(since).split("\0"))].filter(Boolean);
  }

  #git(command: string[]): string {
    const repository = repositoryAround(this.workspace.root);
    return repository ? askGit(repository, ["-C", this.workspace.root, ...command]) : "";
  }
}

/** A file with no extension may be a script, which only its first line tells. */
function mayHaveParser(file: string): boolean {
  return languageOf(file, "#!/bin/sh") !== undefined;
}

function syntaxErrorIn(file: string, text: string): Damage | undefined {
  return findDamage(file, null, text).find(({ kind }) => kind === "syntax");
}

/** Each file once, for as long as the time lasts. */
function* within(budgetMs: number, files: string[]): Generator<string> {
  const deadline = performance.now() + budgetMs;
  for (const [place, file] of [...new Set(files)].entries()) {
    if (place < MIN_FILES || performance.now() < deadline) yield file;
  }
}

function walk(workspace: Workspace): string[] {
  const isGenerated = generatedTest(workspace);
  const [folders, files] = [[""], [] as string[]];
  for (const folder of folders) {
    if (folders.length + files.length > MAX_WALKED) break;
    for (const entry of entriesIn(path.join(workspace.root, folder))) {
      const name = folder + entry.name;
      if (isProtected(workspace, name) || isGenerated(name, entry.isDirectory())) continue;
      if (entry.isDirectory()) folders.push(`${name}/`);
      else files.push(name);
    }
  }
  return files;
}
