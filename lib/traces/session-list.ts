// A miss is explained by what its session did before. The index could find those traces, but an edit never waits for it,
// so each session also has a plain list of its traces' ids. Like the index, the list can be lost at no great cost.

import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../protocol/sha256";
import { namesIn } from "../system/list-folder";
import { quietly } from "../system/system-error";
import type { Workspace } from "../workspace/workspace";
import type { Trace } from "./trace-format";

function sessionListsFolder({ stateFolder }: Workspace): string {
  return path.join(stateFolder, "session-traces");
}

function listOf(workspace: Workspace, sessionId: string): string {
  return path.join(sessionListsFolder(workspace), sha256(sessionId).slice(0, 32));
}

/** Adds a trace to its session's list. If that fails, a later miss has no origin, which is no reason to fail this edit. */
export function noteInSession(workspace: Workspace, { session_id, trace_id }: Trace): void {
  if (session_id === null) return;
  quietly(() => {
    fs.mkdirSync(sessionListsFolder(workspace), { recursive: true, mode: 0o700 });
    fs.appendFileSync(listOf(workspace, session_id), `${trace_id}\n`);
  });
}

/** The ids of a session's traces, in the order in which they were first stored. */
export function tracesNotedIn(workspace: Workspace, sessionId: string): string[] {
  const list = quietly(() => fs.readFileSync(listOf(workspace, sessionId), "utf8")) ?? "";
  return [...new Set(list.split("\n"))].filter(Boolean);
}

/** Removes the lists of the sessions that have had no trace since a time. One that stays does no harm. */
export function pruneSessionLists(workspace: Workspace, before: number): void {
  for (const name of namesIn(sessionListsFolder(workspace))) {
    const list = path.join(sessionListsFolder(workspace), name);
    quietly(() => fs.statSync(list).mtimeMs < before && fs.unlinkSync(list));
  }
}
