// A real process that does one job on a workspace, and may kill itself part of the way through.
import { once } from "node:events";
import { applyChanges, type WriteRequest } from "../transaction/apply-changes";
import { recover } from "../transaction/recover";
import type { Workspace } from "../workspace";
import { faultyDisk } from "./faulty-disk";

export interface Job {
  workspace: Workspace;
  task: WriteRequest | "recover";
  /** The disk operation at which to die: by its number, or the first whose last path ends so. */
  dieAt?: number | string;
}

async function main() {
  process.send?.("ready");
  const [{ workspace, task, dieAt }] = (await once(process, "message")) as [Job];
  const disk = faultyDisk((count, _, args) => {
    const named = typeof dieAt === "string" && String(args.at(-1)).endsWith(dieAt);
    if (named || count === dieAt) process.kill(process.pid, "SIGKILL");
  });
  const result = await (task === "recover" ? recover(workspace, disk) : applyChanges(workspace, task, disk));
  process.send?.(result, () => process.disconnect());
}

void main();
