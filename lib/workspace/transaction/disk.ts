import fs from "node:fs";
import { writeAttributes } from "../../system/attributes";
import { exchange, renameIfFree } from "../../system/native-rename";
import { chunksOf } from "../../system/read-regular-file";
import { removeFile, removeFolder, removeTree, rename } from "../../system/rename-and-remove";
import { errnoFrom } from "../../system/system-error";

/** Every way in which a transaction changes the disk. It is passed in, so that a test can fail or die at any one. */
export type Disk = typeof realDisk;

/** A file's bytes, or the file that holds them, which may be too large for memory. */
export type Content = Uint8Array | { copyOf: string };

/** What systems that can't sync a folder answer: Windows, and some network and shared mounts. */
const CANNOT_SYNC = ["EISDIR", "EPERM", "EACCES", "EINVAL", "ENOTSUP", "EBADF"];

export const realDisk = {
  /** Makes a new file, and waits until its bytes are on the disk. A copy gets the time of its source. */
  writeFile(file: string, content: Content | string, mode: number): void {
    syncAfter(fs.openSync(file, "wx", mode), (descriptor) => {
      if (typeof content === "string" || !("copyOf" in content)) return fs.writeFileSync(descriptor, content);
      // `fs.copyFileSync` would give it the source's mode, which may be wider than `mode`.
      for (const chunk of chunksOf(content.copyOf)) fs.writeFileSync(descriptor, chunk);
      const { atimeMs, mtimeMs } = fs.lstatSync(content.copyOf);
      fs.futimesSync(descriptor, atimeMs / 1000, mtimeMs / 1000);
    });
  },
  truncate: (file: string, size: number): void =>
    syncAfter(fs.openSync(file, "r+"), (descriptor) => fs.ftruncateSync(descriptor, size)),
  makeFolder: (folder: string, mode: number): void => void fs.mkdirSync(folder, { recursive: true, mode }),
  makeLink: (target: string, link: string): void => fs.symlinkSync(target, link),
  setOwner: (name: string, uid: number, gid: number): void => fs.lchownSync(name, uid, gid),
  setMode: (name: string, mode: number): void => fs.chmodSync(name, mode),
  setAttributes: writeAttributes,
  /** Gives a file a second name, which must be free. */
  link: (file: string, name: string): void => fs.linkSync(file, name),
  rename,
  renameIfFree,
  exchange,
  removeFile,
  removeFolder,
  /** For our own files alone. */
  removeTree,
  /** Waits until the names in a folder are on the disk. */
  syncFolder: (folder: string): void => void errnoFrom(() => syncAfter(fs.openSync(folder, "r")), CANNOT_SYNC),
};

/** Syncs and closes a file, after any writing. */
function syncAfter(descriptor: number, write?: (descriptor: number) => void): void {
  try {
    write?.(descriptor);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
