// A repository's configuration can name programs that git runs, even to read an object: a partial clone fetches what
// it lacks. So objects are read through an empty repository of our own, which only borrows them.
import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { entryOfBytes } from "../../engine/snapshot";
import { MAX_FILE_BYTES } from "../../protocol/limits";
import { removeTree } from "../../system/rename-and-remove";

interface Repository {
  objects: string;
  /** The workspace's path from the top of the working tree, with a closing slash. */
  prefix: string;
  head?: string;
  format?: string;
}

/** Reads files from the commits of the workspace's repository, and from an agent's own store of trees. */
export class GitObjects {
  private found: Repository | null | undefined;
  private ownFolder: string | null = null;
  private batch: Batch | null = null;

  constructor(private readonly root: string) {}

  /** The text at a path from the workspace's root. */
  async inCommit(commit: string, file: string): Promise<string | undefined> {
    return this.repository ? this.inTree(commit, this.repository.prefix + file, null) : undefined;
  }

  /** Undefined for what is missing or not text. `store` is a folder of further objects. */
  async inTree(tree: string, file: string, store: string | null): Promise<string | undefined> {
    if (!/^[0-9a-f]{7,64}\^?$/.test(tree) || /^\.{1,2}\/|[\n\0]/.test(file) || !(store || this.repository))
      return undefined;
    if (!this.batch || (store !== null && this.batch.store !== store)) {
      this.batch?.close();
      this.batch = new Batch(store, this.environment(store));
    }
    const bytes = await this.batch.read(`${tree}:${file}`);
    const entry = bytes && entryOfBytes(bytes);
    return entry?.type === "text" ? entry.text : undefined;
  }

  /** The newest commit of the present branch that had been made by then. Empty if there is none. */
  commitAt(time: number): string {
    const head = this.repository?.head;
    const before = `--min-age=${Math.floor(time / 1000)}`;
    return (head && git(["rev-list", "-1", "--first-parent", before, head], this.environment(null))[0]) ?? "";
  }

  /** It can be used again, and then finds the repository as it is by then. */
  close(): void {
    this.batch?.close();
    if (this.ownFolder) removeTree(this.ownFolder);
    [this.found, this.ownFolder, this.batch] = [undefined, null, null];
  }

  /** Only this looks at the real repository, and it asks for names alone, never for an object. */
  private get repository(): Repository | null {
    if (this.found !== undefined) return this.found;
    const asked = ["--git-path", "objects", "--show-prefix", "--show-object-format", "--revs-only", "HEAD"];
    const answers = git(["-C", this.root, "rev-parse", ...asked], withoutGitVariables());
    const [objects, prefix = "", format, head] = answers;
    this.found = objects ? { objects: path.resolve(this.root, objects), prefix, format, head } : null;
    return this.found;
  }

  private environment(store: string | null): NodeJS.ProcessEnv {
    const { objects, format } = this.repository ?? {};
    const env = { ...withoutGitVariables(), GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: os.devNull };
    if (this.ownFolder === null) {
      this.ownFolder = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-git-"));
      const objectFormat = `--object-format=${format === "sha256" ? format : "sha1"}`;
      git(["init", "--bare", "--template=", objectFormat, this.ownFolder], env);
    }
    const borrowed = [objects, store].flatMap((folder) => (folder ? JSON.stringify(folder) : []));
    return {
      ...env,
      GIT_DIR: this.ownFolder,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowed.join(path.delimiter),
      ...(objects && { GIT_SHALLOW_FILE: path.join(objects, "..", "shallow") }),
    };
  }
}

/** One `git cat-file` that answers question after question, since a log asks thousands. */
class Batch {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly output: AsyncIterator<Buffer>;

  constructor(
    readonly store: string | null,
    env: NodeJS.ProcessEnv,
  ) {
    this.child = spawn("git", ["cat-file", "--batch"], { env });
    // Without git, or once it has died, the output ends and nothing is found.
    this.child.on("error", () => {}).stdin.on("error", () => {});
    this.child.stderr.resume();
    this.output = this.child.stdout[Symbol.asyncIterator]();
  }

  /** One question at a time. The answer is a heading, and for an object then its content and a line break. */
  async read(name: string): Promise<Buffer | null> {
    this.child.stdin.write(`${name}\n`);
    const parts: Buffer[] = [];
    let [heading, received] = ["", 0];
    for (let part = await this.output.next(); !part.done; part = await this.output.next()) {
      if (received <= heading.length + MAX_FILE_BYTES) parts.push(part.value);
      received += part.value.length;
      heading ||= /^[^\n]*\n/.exec(Buffer.concat(parts).toString("latin1"))?.[0] ?? "";
      const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)\n/.exec(heading) ?? [];
      if (heading === "" || (type && received <= heading.length + Number(size))) continue;
      const isWanted = type === "blob" && Number(size) <= MAX_FILE_BYTES;
      return isWanted ? Buffer.concat(parts).subarray(heading.length, -1) : null;
    }
    return null;
  }

  close(): void {
    this.child.stdin.end();
    this.child.stdout.destroy();
  }
}

/** The lines that git prints; none if it fails, or is not installed. */
function git(args: string[], env: NodeJS.ProcessEnv): string[] {
  const { status, stdout } = spawnSync("git", args, { env, encoding: "utf8", timeout: 20_000 });
  return status === 0 ? stdout.split("\n") : [];
}

function withoutGitVariables(): NodeJS.ProcessEnv {
  const others = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  return Object.fromEntries(others) as NodeJS.ProcessEnv;
}
