// Finding and reading goldens. Their folder may have come with a clone, so no link in it leads anywhere else.
import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../protocol/result";
import { readRegularFile } from "../system/read-regular-file";
import { isMissing, reasonOf } from "../system/system-error";
import { resolvePath } from "../workspace/read/resolve-path";
import type { Workspace } from "../workspace/workspace";
import { GOLDENS_FOLDER, type Golden, MAX_GOLDEN_BYTES, parseGolden } from "./golden-format";

export interface GoldenFile {
  /** As it is shown: relative to the workspace, or absolute if the user named a place outside it. */
  path: string;
  /** Where it really lies, or why it may not be opened. */
  location: Result<string>;
}

/** Where a path leads. One that starts in the workspace must stay in it, and out of its protected places. */
export function locate(workspace: Workspace, given: string): GoldenFile {
  const absolute = path.resolve(workspace.root, given);
  const segments = path.relative(workspace.root, absolute).split(path.sep);
  if (segments[0] === ".." || path.isAbsolute(segments.join(path.sep))) {
    return { path: absolute, location: succeed(absolute) };
  }
  const relative = segments.join("/") || ".";
  const { real_path, entry } = resolvePath(workspace, relative);
  const refused = (why: string): GoldenFile => ({
    path: relative,
    location: refuse("ERR_INVALID_PATH", `${relative} ${why}, so no golden is read or written there.`),
  });
  if (entry?.type === "outside") return refused("leads out of the workspace through a link");
  if (entry?.type === "protected") return refused("is, or leads to, a protected path");
  return { path: relative, location: succeed(path.join(workspace.root, real_path)) };
}

/** The file that `given` names, or each `.json` file below that folder, in order. What can't be opened is listed too. */
export function findGoldens(workspace: Workspace, given: string = GOLDENS_FOLDER): GoldenFile[] {
  const found: GoldenFile[] = [];
  const visited = new Set<string>();

  function visit(place: GoldenFile, isNamed: boolean): void {
    if (!place.location.ok) {
      found.push(place);
      return;
    }
    try {
      const real = fs.realpathSync.native(place.location.value);
      if (fs.statSync(real).isDirectory()) visitFolder(place.path, real);
      else if (isNamed || isJson(place.path)) found.push({ path: place.path, location: succeed(real) });
    } catch (error) {
      // A golden that is a dangling link fails; a folder that nobody has made yet is just empty.
      if (isMissing(error) && (isNamed || !isJson(place.path))) return;
      found.push({ path: place.path, location: refuse("ERR_IO", `Could not open ${place.path}: ${reasonOf(error)}.`) });
    }
  }

  function visitFolder(shown: string, real: string): void {
    if (visited.has(real)) return;
    visited.add(real);
    for (const entry of fs.readdirSync(real, { withFileTypes: true })) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      const child = { path: path.posix.join(shown, entry.name), location: succeed(path.join(real, entry.name)) };
      if (entry.isSymbolicLink()) visit(followLink(workspace, child.path), false);
      else if (entry.isDirectory()) visit(child, false);
      else if (isJson(entry.name)) found.push(child);
    }
  }

  visit(locate(workspace, given), true);
  return found.sort((first, second) => (first.path < second.path ? -1 : 1));
}

/** Reads and parses a golden; an oversized one is refused unread. */
export function readGolden({ location }: GoldenFile): Result<Golden> {
  if (!location.ok) return location;
  try {
    const read = readRegularFile(location.value, MAX_GOLDEN_BYTES);
    if (read.type === "file") return parseGolden(read.bytes);
    if (read.type === "other") return refuse("ERR_UNREADABLE", "This is not a regular file.");
    return refuse("ERR_UNREADABLE", `The file is too large: a golden may have ${MAX_GOLDEN_BYTES / 1024 ** 2} MiB.`);
  } catch (error) {
    if (isMissing(error)) return refuse("ERR_NOT_FOUND", "The file is gone.");
    return refuse("ERR_IO", `Could not read the file: ${reasonOf(error)}.`);
  }
}

/** One of the workspace's own goldens, by the path that is shown for it. For paths that come from a browser. */
export function ownGolden(workspace: Workspace, shown: string): GoldenFile {
  const isPlain = path.posix.normalize(shown) === shown && !/[\\\p{Cc}]/u.test(shown);
  const file = isPlain && `${shown}/`.startsWith(`${GOLDENS_FOLDER}/`) ? locate(workspace, shown) : null;
  // A link that may not be followed is listed under any name, so that it is seen to fail.
  if (file && (isJson(shown) || !file.location.ok)) return file;
  return { path: shown, location: refuse("ERR_NOT_FOUND", `No golden in ${GOLDENS_FOLDER} has that path.`) };
}

function followLink(workspace: Workspace, shown: string): GoldenFile {
  if (!path.isAbsolute(shown)) return locate(workspace, shown);
  const message = `${shown} is a link outside the workspace, and is not followed. Name its target instead.`;
  return { path: shown, location: refuse("ERR_INVALID_PATH", message) };
}

function isJson(name: string): boolean {
  return name.toLowerCase().endsWith(".json");
}
