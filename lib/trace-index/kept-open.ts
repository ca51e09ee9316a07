import type Database from "libsql";
import type { Result } from "../protocol/result";
import type { Workspace } from "../workspace/workspace";
import { discardIndexFile, identityOf, indexFailure, isCorruption, openIndexFile } from "./index-file";

const TRIES = 4;

/** Keeps a reader or a writer of the index between uses, and makes another when the file is damaged or replaced. */
export class KeptOpen<User extends { close(): void }> {
  #open: { user: User; identity: string } | null = null;

  constructor(
    readonly ws: Workspace,
    private readonly userOf: (db: Database.Database) => User,
  ) {}

  /** If the index turns out to be damaged or deleted, an empty one takes its place, and `work` runs again. */
  async use<T>(work: (user: User) => Promise<Result<T>>): Promise<Result<T>> {
    for (let tried = 1; ; tried++) {
      let identity: string | null = null;
      try {
        if (this.isReplaced()) this.close();
        if (!this.#open) {
          const file = openIndexFile(this.ws);
          this.#open = { identity: file.identity, user: this.userOf(file.db) };
        }
        ({ identity } = this.#open);
        const result = await work(this.#open.user);
        if (identityOf(this.ws) !== identity) throw new Error("it keeps being deleted");
        return result;
      } catch (error) {
        const isCorrupt = isCorruption(error);
        const isSameFile = identity !== null && identityOf(this.ws) === identity;
        if (this.#open?.identity === identity) this.close();
        if ((isSameFile && !isCorrupt) || tried === TRIES) return indexFailure(this.ws, error);
        if (isSameFile) discardIndexFile(this.ws, identity);
      }
    }
  }

  /** Whether the file that is open has been deleted or replaced. */
  isReplaced(): boolean {
    return this.#open !== null && this.#open.identity !== identityOf(this.ws);
  }

  close(): void {
    this.#open?.user.close();
    this.#open = null;
  }
}
