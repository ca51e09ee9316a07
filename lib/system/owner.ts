import { lchownSync, statSync } from "node:fs";
import { quietly } from "./system-error";

/** As root, gives a file or folder to the owner of `folder`. In a container, that is the user outside it. */
export function adoptOwner(folder: string, name: string): void {
  const owner = process.getuid?.() === 0 && quietly(() => statSync(folder));
  // Some mounts have no owners, and in some containers this one has no number.
  if (owner) quietly(() => lchownSync(name, owner.uid, owner.gid));
}
