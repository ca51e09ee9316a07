import { recover } from "../workspace/transaction/recover";
import type { Workspace } from "../workspace/workspace";
import { printAside, printable } from "./output";

/** Rolls back what a crash left half done, and says so. Every command that writes begins with it. */
export async function recoverFirst(workspace: Workspace): Promise<void> {
  for (const { message } of await recover(workspace)) printAside(printable(message));
}
