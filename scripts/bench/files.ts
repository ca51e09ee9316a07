// A word search in a monorepo of 30,000 files, against ripgrep.
//
// Ours is a model's `search` request as a session answers it: from the asking thread to the index's and back, with the
// look at every file's stamp that keeps the index fresh. Building the index is not in it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { askFinder } from "../../lib/find/file-finder";
import type { Suggestions } from "../../lib/find/suggest-files";
import { packageRoot } from "../../lib/system/package-root";
import type { Workspace } from "../../lib/workspace/workspace";
import { healthUnder } from "./health";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { serve, workspaceIn } from "./server";
import { ownSource } from "./source-code";

const FILES = 30_000;
const FILES_A_FOLDER = 10;
const FOLDERS_A_PACKAGE = 20;
const FILE_CHARS = [400, 900, 1500, 2500, 6000];
const TARGET = 3;
const RARE_WORD = "reconcileLedger";
const RARE_EVERY = 9091;
/** In fewer files than make a search stop early, so that both sides do the same work. */
const FREQUENT_WORD = "settleInvoice";
const FREQUENT_EVERY = 100;
/** The index reads a file again for as long as it is this new. */
const SETTLING_MS = 2100;

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const ws = workspaceIn(scratch, "monorepo");
  await makeMonorepo(ws.root, FILES, FILE_CHARS);
  const meanwhile = await measureServer(ws);
  return [
    await measure("A rare word in 30,000 files / `rg`", ws, RARE_WORD),
    await measure("… a frequent one / `rg`", ws, FREQUENT_WORD),
    meanwhile,
  ];
}

async function measure(name: string, workspace: Workspace, word: string): Promise<Ratio> {
  let peerFiles = 0;
  const times = await timeSides(
    {
      rg(): void {
        const options = { cwd: workspace.root, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
        peerFiles =
          execFileSync("rg", ["--files-with-matches", "--fixed-strings", word, "."], options).split("\n").length - 1;
      },
      async ours(): Promise<void> {
        const found = await askFinder({ workspace }, "search", [word]);
        const agrees = found.ok && !found.value.stopped_early && found.value.total_files === peerFiles;
        if (!agrees) throw new Error(`The search for ${word} does not agree with rg's ${peerFiles} files.`);
      },
    },
    { rounds: 3 },
  );
  return ratioOf(name, times.ours, times.rg, TARGET);
}

/** The picker is typed into from the server's start until it finds a word. */
async function measureServer(workspace: Workspace): Promise<Ratio> {
  const server = await serve(workspace);
  const pick = async (): Promise<void> => {
    let found: Suggestions;
    do found = JSON.parse(await server.get(`/api/files?q=${RARE_WORD}`));
    while (found.indexing);
    if (found.paths.length === 0) throw new Error(`The picker did not find ${RARE_WORD}.`);
  };
  try {
    return await healthUnder("indexing those files", server, pick, 1);
  } finally {
    await server.stop();
  }
}

/** Stretches of this project's source, in packages that each have a .gitignore. */
export async function makeMonorepo(root: string, count: number, sizes: number[]): Promise<void> {
  const source = ownSource();
  for (let index = 0; index < count; index += 1) {
    const folderIndex = Math.floor(index / FILES_A_FOLDER);
    const packageFolder = path.join(root, "packages", `p${Math.floor(folderIndex / FOLDERS_A_PACKAGE)}`);
    const folder = path.join(packageFolder, "src", `part${folderIndex}`);
    if (index % FILES_A_FOLDER === 0) fs.mkdirSync(folder, { recursive: true });
    if (index % (FILES_A_FOLDER * FOLDERS_A_PACKAGE) === 0)
      fs.writeFileSync(path.join(packageFolder, ".gitignore"), "/out\n*.tmp\n");
    const size = sizes[index % sizes.length] ?? 0;
    const start = (index * 7919) % (source.length - size);
    const rare = index % RARE_EVERY === RARE_EVERY - 1 ? `\n${RARE_WORD}();\n` : "";
    const frequent = index % FREQUENT_EVERY === 0 ? `\n${FREQUENT_WORD}();\n` : "";
    const text = source.slice(start, start + size).toWellFormed() + rare + frequent;
    fs.writeFileSync(path.join(folder, `module${index}.ts`), text);
  }
  fs.copyFileSync(path.join(packageRoot(), ".gitignore"), path.join(root, ".gitignore"));
  execFileSync("git", ["init", "--quiet", root]);
  await sleep(SETTLING_MS);
}
