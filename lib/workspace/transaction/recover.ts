import { existsSync } from "node:fs";
import * as z from "zod";
import { type Result, refuse, succeed } from "../../protocol/result";
import { LOCK_WAIT_MS, withLock } from "../../system/lock";
import { removeFile } from "../../system/rename-and-remove";
import { readStoredJson, storedFormat, writeStoredJson } from "../../system/stored-json";
import { quietly, reasonOf } from "../../system/system-error";
import { confirmSameFolder, type Workspace } from "../workspace";
import { type Disk, realDisk } from "./disk";
import { type History, JOURNAL_FORMAT, keysOf, loadHistory, statePath } from "./journal";
import { pathsOf } from "./path-state";
import { type Transaction, transactionOf } from "./placed-swaps";
import { rollBack } from "./roll-back";
import { closeCommitted } from "./transaction";

/** What the user must be told of a transaction that a crash cut short. `id` is its run's, or empty if recovery failed. */
export type Recovery = z.infer<typeof recoverySchema>;

const recoverySchema = z.object({ id: z.string(), message: z.string() });
const NOTICES_FORMAT = storedFormat({ upgrades: [], schema: () => z.object({ recoveries: z.array(recoverySchema) }) });

/** Rolls back a transaction that was never committed. It never waits: a held lock means that its owner is alive. */
export async function recover(workspace: Workspace, disk: Disk = realDisk): Promise<Recovery[]> {
  const signs = ["journal", "journalDraft", "notices"] as const;
  if (!signs.some((name) => existsSync(statePath(workspace, name)))) return [];
  const told = await withLock(workspace.stateFolder, 0, () => {
    const settled = finishJournal(workspace, disk);
    return settled.ok ? succeed([...takeNotices(workspace), ...settled.value.rolledBack]) : settled;
  });
  if (told.ok) return told.value;
  return told.code === "ERR_BUSY" ? [] : [{ id: "", message: told.message }];
}

/**
 * Does `work` under the lock, once any crashed transaction is rolled back: a server may long outlive the command that
 * died. The next `recover` reports that rollback.
 */
export async function withWriteLock<T>(
  workspace: Workspace,
  disk: Disk,
  work: (history: History) => Result<T> | Promise<Result<T>>,
  signal?: AbortSignal,
): Promise<Result<T>> {
  async function settleAndWork(): Promise<Result<T>> {
    const settled = finishJournal(workspace, disk);
    if (!settled.ok) return settled;
    const { history, rolledBack } = settled.value;
    if (rolledBack.length > 0) {
      const recoveries = [...takeNotices(workspace), ...rolledBack];
      writeStoredJson(statePath(workspace, "notices"), NOTICES_FORMAT, { recoveries });
    }
    return work(history);
  }
  return withLock(workspace.stateFolder, LOCK_WAIT_MS, settleAndWork, signal).catch((error) =>
    refuse("ERR_IO", `Could not read or write the workspace: ${reasonOf(error)}.`),
  );
}

/** Closes the open journal if its transaction was committed, and otherwise rolls it back. */
function finishJournal(workspace: Workspace, disk: Disk): Result<{ history: History; rolledBack: Recovery[] }> {
  const same = confirmSameFolder(workspace);
  if (!same.ok) return same;
  const history = loadHistory(workspace);
  if (!history.ok) return history;
  const journal = readStoredJson(statePath(workspace, "journal"), JOURNAL_FORMAT);
  if (!journal.ok) return journal;
  const transaction = journal.value && transactionOf(workspace, disk, journal.value);
  const rolledBack: Recovery[] = [];
  try {
    if (!transaction) {
      const leftovers = [statePath(workspace, "journalDraft"), statePath(workspace, "nextHistory")];
      for (const file of leftovers) if (existsSync(file)) disk.removeFile(file);
    } else if (keysOf(history.value).has(transaction.journal.key)) closeCommitted(transaction, history.value);
    else rolledBack.push(rollBackAndTell(transaction));
  } catch (error) {
    const advice = `Its old bytes are safe in ${statePath(workspace, "undo")}; mend the cause, then try again.`;
    return refuse("ERR_IO", `An interrupted change could not be cleared up: ${reasonOf(error)}. ${advice}`);
  }
  return succeed({ history: history.value, rolledBack });
}

function rollBackAndTell(transaction: Transaction): Recovery {
  const { id, action } = transaction.journal;
  const { restored, remarks } = rollBack(transaction);
  const list = restored.length > 0 ? [`Restored: ${pathsOf(restored).join(", ")}.`] : [];
  return { id, message: [`An interrupted ${action} was rolled back.`, ...list, ...remarks].join(" ") };
}

function takeNotices(workspace: Workspace): Recovery[] {
  const file = statePath(workspace, "notices");
  const stored = readStoredJson(file, NOTICES_FORMAT);
  if (!stored.ok || !stored.value) return [];
  // If this fails, the user is told twice, which is better than never.
  quietly(() => removeFile(file));
  return stored.value.recoveries;
}
