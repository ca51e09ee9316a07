import fs from "node:fs";
import { type Attributes, writeAttributes } from "../../system/attributes";
import { exchange, renameIfFree } from "../../system/native-rename";
import { chunksOf } from "../../system/read-regular-file";
import { removeFile, removeFolder, removeTree, rename } from "../../system/rename-and-remove";
import { errnoOf } from "../../system/system-error";

/** Every way in which a transaction changes the disk. It is passed in, so that a test can fail or die at any one. */
export interface Disk {
  /** Makes a new file, and waits until its bytes are on the disk. */
  writeFile(file: string, data: string | Uint8Array, mode: number): void;
  /** The same, with the bytes and the time of another file. */
  copyFile(source: string, file: string, mode: number): void;
  makeFolder(folder: string, mode: number): void;
  makeLink(target: string, link: string): void;
  setOwner(name: string, uid: number, gid: number): void;
  setMode(name: string, mode: number): void;
  setAttributes(name: string, attributes: Attributes): void;
  /** Gives a file a second name, which must be free. */
  link(file: string, name: string): void;
  rename(from: string, to: string): void;
  /** Fails with `EEXIST` if the name is taken. */
  renameIfFree(from: string, to: string): void;
  /** Gives two files each other's names in one step. Not every file system can. */
  exchange(a: string, b: string): void;
  removeFile(file: string): void;
  /** Fails unless the folder is empty. */
  removeFolder(folder: string): void;
  /** For our own files alone. Nothing there is no failure. */
  removeTree(name: string): void;
  /** Waits until the names in a folder are on the disk. */
  syncFolder(folder: string): void;
}

/** What systems that can't sync a folder answer: Windows, and some network and shared mounts. */
const CANNOT_SYNC = new Set(["EISDIR", "EPERM", "EACCES", "EINVAL", "ENOTSUP", "EBADF"]);

export const realDisk: Disk = {
  writeFile: (file, data, mode) => fs.writeFileSync(file, data, { flag: "wx", mode, flush: true }),
  copyFile(source: string, file: string, mode: number): void {
    const descriptor = fs.openSync(file, "wx", mode);
    try {
      // `fs.copyFileSync` would give it the source's mode, which may be wider than `mode`.
      for (const chunk of chunksOf(source)) fs.writeFileSync(descriptor, chunk);
      const { atimeMs, mtimeMs } = fs.lstatSync(source);
      fs.futimesSync(descriptor, atimeMs / 1000, mtimeMs / 1000);
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
  },
  makeFolder: (folder, mode) => void fs.mkdirSync(folder, { recursive: true, mode }),
  makeLink: (target, link) => fs.symlinkSync(target, link),
  setOwner: (name, uid, gid) => fs.lchownSync(name, uid, gid),
  setMode: (name, mode) => fs.chmodSync(name, mode),
  setAttributes: writeAttributes,
  link: (file, name) => fs.linkSync(file, name),
  rename,
  renameIfFree,
  exchange,
  removeFile,
  removeFolder,
  removeTree,
  syncFolder(folder: string): void {
    let descriptor: number | undefined;
    try {
      descriptor = fs.openSync(folder, "r");
      fs.fsyncSync(descriptor);
    } catch (error) {
      if (!CANNOT_SYNC.has(errnoOf(error) ?? "")) throw error;
    } finally {
      if (descriptor !== undefined) fs.closeSync(descriptor);
    }
  },
};
