import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { openWorkspace, type Workspace } from "../../workspace/workspace";

/** A workspace and a home that last for one test, with the given files below `.papa-yu`. */
export function scratchWorkspace(dataFiles: Record<string, string | Uint8Array> = {}): Workspace {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-é "));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.mkdirSync(path.join(folder, "project"));
  const opened = openWorkspace(path.join(folder, "project"), path.join(folder, "home"));
  if (!opened.ok) throw new Error(opened.message);
  for (const [name, content] of Object.entries(dataFiles)) {
    const file = path.join(opened.value.dataFolder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
  return opened.value;
}

export function fixture(name: string): string {
  return fs.readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");
}
