import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import type { Result } from "../../protocol/result";
import { openWorkspace, type Workspace } from "../workspace";

export const IS_ROOT = process.getuid?.() === 0;

/** A file's text or bytes, a file or folder with a mode, a link, or a FIFO. */
export type Planted =
  string | Buffer | { text: string; mode: number } | { folder: number } | { link: string } | { fifo: true };

export function unwrap<T>(result: Result<T>): T {
  if (!result.ok) throw new Error(`${result.code}: ${result.message}`);
  return result.value;
}

/** A temporary folder that is removed after the test. Its name has a space and an accent, as people's do. */
export function scratchFolder(): string {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "papayu tést-")));
  onTestFinished(() => {
    try {
      fs.rmSync(folder, { recursive: true });
    } catch {
      execFileSync("chmod", ["-R", "u+rwx", folder]);
      fs.rmSync(folder, { recursive: true });
    }
  });
  return folder;
}

/** A workspace in `<scratch>/project`, with its home in `<scratch>/<home>`. Names may start with `../`. */
export function scratchWorkspace(files: Record<string, Planted> = {}, home = "home"): Workspace {
  const scratch = scratchFolder();
  const root = path.join(scratch, "project");
  fs.mkdirSync(root);
  plant(root, files);
  return unwrap(openWorkspace(root, path.join(scratch, home)));
}

export function plant(root: string, files: Record<string, Planted>): void {
  for (const [name, what] of Object.entries(files)) {
    const target = path.join(root, name);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if (typeof what === "string" || Buffer.isBuffer(what)) fs.writeFileSync(target, what);
    else if ("link" in what) fs.symlinkSync(what.link, target);
    else if ("fifo" in what) execFileSync("mkfifo", [target]);
    else {
      if ("text" in what) fs.writeFileSync(target, what.text);
      else fs.mkdirSync(target, { recursive: true });
      fs.chmodSync(target, "text" in what ? what.mode : what.folder);
    }
  }
}

/** All below a folder: a file's bytes, `-> target` or `/`. With `access`, each also has its mode and owner. */
export function treeOf(root: string, access = false, folder = ""): Record<string, string> {
  const tree: Record<string, string> = {};
  for (const name of fs.readdirSync(path.join(root, folder))) {
    const relative = folder + name;
    const absolute = path.join(root, relative);
    const stats = fs.lstatSync(absolute);
    const prefix = access ? `${(stats.mode & 0o7777).toString(8)} ${stats.uid}:${stats.gid} ` : "";
    if (stats.isSymbolicLink()) tree[relative] = `${prefix}-> ${fs.readlinkSync(absolute)}`;
    else if (stats.isDirectory())
      Object.assign(tree, { [relative]: `${prefix}/` }, treeOf(root, access, `${relative}/`));
    else tree[relative] = prefix + (stats.isFile() ? fs.readFileSync(absolute, "latin1") : "special");
  }
  return tree;
}

/** Waits for something that another process does. The test's own time-out ends a wait in vain. */
export async function until(condition: () => boolean): Promise<void> {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}

/** A killed process that nobody has reaped yet counts as ended. */
export function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    if (process.platform !== "linux") return false;
    return /\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return true;
  }
}

/** The process id that a check wrote to a file, once it is there. */
export async function pidIn(file: string): Promise<number> {
  await until(() => fs.existsSync(file) && fs.readFileSync(file, "utf8").endsWith("\n"));
  return Number(fs.readFileSync(file, "utf8"));
}
