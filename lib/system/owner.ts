import fs from "node:fs";

/** As root, gives a file or folder to the owner of `folder`. In a container, that is the user outside it. */
export function adoptOwner(folder: string, name: string): void {
  if (process.getuid?.() !== 0) return;
  try {
    const { uid, gid } = fs.statSync(folder);
    fs.lchownSync(name, uid, gid);
  } catch {
    // Some mounts have no owners, and in some containers this one has no number.
  }
}
