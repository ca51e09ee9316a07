import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../../protocol/result";
import { countBytes } from "../../protocol/unicode";
import { namesIn } from "../../system/list-folder";
import { renameIfFree } from "../../system/native-rename";
import { removeTree } from "../../system/rename-and-remove";
import { errnoOf, reasonOf } from "../../system/system-error";
import { adoptOwner, writeAtomically } from "../../system/write-atomically";
import type { Workspace } from "../../workspace/workspace";
import { type GoldenFile, locate, readGolden } from "../golden-files";
import { goldenText, MAX_GOLDEN_BYTES } from "../golden-format";
import { acceptedDocument } from "./golden-document";

const MAX_NAME_CHARS = 60;
/** File systems count bytes, and allow 255. */
const MAX_NAME_BYTES = 200;
const NUMBER = /^(\d{1,9})_/;

/** A golden's bytes, unless they are more than would be read back. */
export function goldenBytes(document: object): Result<Buffer> {
  const text = goldenText(document);
  if (countBytes(text) <= MAX_GOLDEN_BYTES) return succeed(Buffer.from(text));
  return refuse("ERR_CONTENT_TOO_LARGE", `The run's files and replies are over ${MAX_GOLDEN_BYTES / 1024 ** 2} MiB.`);
}

/** Writes a new file atomically, and never over another. */
export function createGolden(file: GoldenFile, bytes: Buffer): Result<void> {
  return changing(file, "write", (real) => {
    const temporary = path.join(path.dirname(real), `.${randomUUID()}.tmp`);
    makeFolder(path.dirname(real));
    // It holds the text of files that may be their owner's alone. Git does not record this mode.
    writeOwned(temporary, bytes, 0o600);
    try {
      renameIfFree(temporary, real);
    } finally {
      removeTree(temporary);
    }
  });
}

function makeFolder(folder: string): void {
  if (fs.existsSync(folder)) return;
  makeFolder(path.dirname(folder));
  fs.mkdirSync(folder);
  adoptOwner(path.dirname(folder), folder);
}

function writeOwned(file: string, bytes: Buffer, mode: number): void {
  writeAtomically(file, bytes, { mode });
  adoptOwner(path.dirname(file), file);
}

/** Rewrites a golden so that it expects what its run does today. */
export function acceptResult(file: GoldenFile): Result<void> {
  const golden = readGolden(file);
  const document = golden.ok ? acceptedDocument(golden.value) : golden;
  const bytes = document.ok ? goldenBytes(document.value) : document;
  return bytes.ok
    ? changing(file, "rewrite", (real) => writeOwned(real, bytes.value, fs.statSync(real).mode & 0o777))
    : bytes;
}

/** Gives a golden another name after its number, and returns its new path. */
export function renameGolden(workspace: Workspace, file: GoldenFile, wanted: string): Result<string> {
  const name = nameOfText(wanted.replace(/\.json$/i, ""));
  if (name === "") return refuse("ERR_BAD_INPUT", "Give a name with a letter or a digit in it.");
  if (!file.location.ok) return file.location;
  const fileName = `${NUMBER.exec(path.posix.basename(file.path))?.[0] ?? ""}${name}.json`;
  const renamedPath = path.posix.join(path.posix.dirname(file.path), fileName);
  if (renamedPath === file.path) return succeed(renamedPath);
  const renamed = changing({ ...entryOf(workspace, file), path: renamedPath }, "write", (real) =>
    renameIfFree(real, path.join(path.dirname(real), fileName)),
  );
  return renamed.ok ? succeed(renamedPath) : renamed;
}

/** Of a golden that is a link, only the link goes. */
export function deleteGolden(workspace: Workspace, file: GoldenFile): Result<void> {
  return changing(entryOf(workspace, file), "delete", (real) => {
    const isLink = fs.lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink();
    if (!file.location.ok && !isLink) throw new Error("it is a protected path");
    removeTree(real);
  });
}

/** The golden's own place in its folder, even if a link lies there. */
function entryOf(workspace: Workspace, file: GoldenFile): GoldenFile {
  if (!file.location.ok && file.location.code === "ERR_NOT_FOUND") return file;
  const { location } = locate(workspace, path.posix.dirname(file.path));
  const name = path.posix.basename(file.path);
  return { path: file.path, location: location.ok ? succeed(path.join(location.value, name)) : location };
}

function changing({ path: shown, location }: GoldenFile, verb: string, change: (real: string) => void): Result<void> {
  if (!location.ok) return location;
  try {
    change(location.value);
    return succeed(undefined);
  } catch (error) {
    const isTaken = errnoOf(error) === "EEXIST" && (error as NodeJS.ErrnoException).syscall !== "mkdir";
    if (isTaken) return refuse("ERR_FILE_EXISTS", `${shown} exists already, and a golden is never overwritten.`);
    return refuse("ERR_IO", `Could not ${verb} ${shown}: ${reasonOf(error)}.`);
  }
}

/** Words in any script, lower-cased and joined by `_`, as many as fit. Empty if the text has none. */
export function nameOfText(text: string): string {
  const words =
    text
      .slice(0, 1000)
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}-]*/gu) ?? [];
  const fits = (name: string): boolean => [...name].length <= MAX_NAME_CHARS && countBytes(name) <= MAX_NAME_BYTES;
  // Some scripts put no spaces between words, so even the first may be too long.
  let name = [...(words[0] ?? "")].slice(0, MAX_NAME_BYTES / 4).join("");
  for (const word of words.slice(1)) {
    if (!fits(`${name}_${word}`)) break;
    name += `_${word}`;
  }
  return name;
}

/** `NNN_name.json`, with the number after the highest in the folder. */
export function nextFileName(folder: string, name: string): string {
  const highest = namesIn(folder).reduce((most, file) => Math.max(most, Number(NUMBER.exec(file)?.[1] ?? 0)), 0);
  return `${String(highest + 1).padStart(3, "0")}_${name}.json`;
}
