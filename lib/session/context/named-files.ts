import { statSync } from "node:fs";
import path from "node:path";
import { normalizePath } from "../../protocol/paths";
import { type Mention, mentionsIn } from "../../run/context/mentions";
import { generatedTest } from "../../workspace/read/generated-files";
import type { Workspace } from "../../workspace/workspace";
import type { FileWish } from "./read-for-prompt";

const LINES_AROUND_A_FRAME = 30;
/** A bare `index.ts` may fit a great many files; then it names none. */
const MAX_NAMESAKES = 3;
const MAX_NAMED_FILES = 40;
const DEPENDENCY = /(?:^|\/)(?:node_modules|site-packages|dist-packages|vendor)\//;

/** The files that a message or a pasted stack trace names. `listed` is the workspace's map. */
export function filesNamedIn(workspace: Workspace, message: string, listed: string[]): FileWish[] {
  const byName = new Map<string, string[]>();
  for (const file of listed) {
    const name = path.posix.basename(file).normalize("NFC");
    byName.set(name, [...(byName.get(name) ?? []).slice(0, 200), file]);
  }
  const spaced = listed.filter((file) => file.includes(" ") && message.includes(file));
  const mentions = [...spaced.map((name) => ({ name, line: null })), ...mentionsIn(message)];

  const wishes = mentions.flatMap((mention) => {
    const { line } = mention;
    const ranges = line ? [{ start: Math.max(1, line - LINES_AROUND_A_FRAME), end: line + LINES_AROUND_A_FRAME }] : [];
    return resolve(workspace, mention, byName).map((file): FileWish => ({ path: file, origin: "named", ranges }));
  });
  return wishes.slice(0, MAX_NAMED_FILES);
}

function resolve(workspace: Workspace, { name, line }: Mention, byName: Map<string, string[]>): string[] {
  // A stack trace runs through dependencies, but they are not what the user wants changed.
  if (line !== null && DEPENDENCY.test(name)) return [];
  const exact = normalizePath(path.isAbsolute(name) ? path.relative(workspace.root, name) : name);
  const isPlainWord = !/[./]/.test(name);
  if (exact.ok && isFile(path.join(workspace.root, exact.value))) {
    // "Refresh the token" does not ask to send an ignored file that happens to be called `token`.
    return isPlainWord && generatedTest(workspace)(exact.value, false) ? [] : [exact.value];
  }
  if (isPlainWord) return [];

  const wanted = name.normalize("NFC");
  const namesakes = byName.get(path.posix.basename(wanted)) ?? [];
  const shortened = namesakes.filter((file) => file.normalize("NFC").endsWith(`/${wanted}`));
  if (shortened.length > 0) return shortened.length <= MAX_NAMESAKES ? shortened : [];
  // A trace from a container or another machine has another root.
  const rerooted = namesakes.filter((file) => `/${wanted}`.endsWith(`/${file.normalize("NFC")}`));
  const isRelative = !path.isAbsolute(name) && !/^[a-z]+:/i.test(name);
  const [longest] = rerooted.sort((first, second) => second.length - first.length);
  return longest && (!isRelative || longest.normalize("NFC") === wanted) ? [longest] : [];
}

function isFile(absolute: string): boolean {
  try {
    return statSync(absolute).isFile();
  } catch {
    return false;
  }
}
