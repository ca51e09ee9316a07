import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { join } from "node:path";
import { packageRoot } from "../../system/package-root";
import type { Workspace } from "../../workspace/workspace";

interface Follower {
  stateFolder: string;
  child: ChildProcess;
  startedAt: number;
}

const RESTART_AFTER_MS = 5000;

// Next gives pages, actions and routes each their own copy of a module.
const shared = globalThis as { papayuIndexFollower?: Follower };

/**
 * Sees to it that a child process keeps this workspace's index up to date. Cheap, so call it on every request: it
 * starts the child the first time, after a crash, and when the workspace is another. The child ends with this process.
 */
export function followIndex(ws: Workspace): void {
  const current = shared.papayuIndexFollower;
  const mustRest = current?.stateFolder === ws.stateFolder && Date.now() - current.startedAt < RESTART_AFTER_MS;
  if (mustRest || isFollowed(ws)) return;
  current?.child.stdin?.destroy();

  const script = join(packageRoot(), "dist", "indexer.mjs");
  const child = spawn(process.execPath, [script, ws.root, ws.home], { stdio: ["pipe", "ignore", "inherit"] });
  // One that could not start gets an exit code too.
  child.on("error", () => {}).unref();
  (child.stdin as Socket | null)?.unref();
  shared.papayuIndexFollower = { stateFolder: ws.stateFolder, child, startedAt: Date.now() };
}

/** Whether a child of this process is filling the index, so that readers need not. */
export function isFollowed(ws: Workspace): boolean {
  const current = shared.papayuIndexFollower;
  return current?.stateFolder === ws.stateFolder && current.child.exitCode === null && !current.child.signalCode;
}
