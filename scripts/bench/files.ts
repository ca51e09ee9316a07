// A word search in a monorepo of 100,000 files, against ripgrep.
//
// Ours is a model's `search` request as a session answers it: from the asking thread to the index's and back, with the
// look at every file's stamp that keeps the index fresh. Building the index is reported beside it, and is not in it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { askFinder } from "../../lib/find/file-finder";
import type { Suggestions } from "../../lib/find/suggest-files";
import { startStandInModel } from "../../lib/model/testing/stand-in-model";
import { requestReply } from "../../lib/run/testing/replies";
import { packageRoot } from "../../lib/system/package-root";
import { openWorkspace, type Workspace } from "../../lib/workspace/workspace";
import { healthUnder } from "./health";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { serve } from "./server";

const FILES = 100_000;
const FILES_A_FOLDER = 10;
const FOLDERS_A_PACKAGE = 20;
const FILE_CHARS = [400, 900, 1500, 2500, 6000];
const TARGET = 3;
const RARE_WORD = "reconcileLedger";
const RARE_EVERY = 9091;
/** In fewer files than make a search stop early, so that both sides do the same work. */
const FREQUENT_WORD = "settleInvoice";
const FREQUENT_EVERY = 100;
const COMMON_WORD = "workspace";
/** The index reads a file again for as long as it is this new. */
const SETTLING_MS = 2100;

export async function run({ keep }: BenchOptions): Promise<Ratio[]> {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  try {
    const root = path.join(typeof keep === "string" ? keep : scratch, "monorepo");
    if (!fs.existsSync(path.join(root, ".git"))) await makeMonorepo(root);
    const workspace = openWorkspace(root, path.join(scratch, "home"));
    if (!workspace.ok) throw new Error(workspace.message);
    const started = performance.now();
    const listed = await askFinder({ workspace: workspace.value }, "list", []);
    if (!listed.ok || listed.value.paths.length < FILES) throw new Error("Not every file was listed.");
    console.log(
      `  Indexed ${listed.value.paths.length} files once, in ${((performance.now() - started) / 1000).toFixed(1)} s.`,
    );
    return [
      await measure("a rare word in 100,000 files, against rg", workspace.value, RARE_WORD),
      await measure("a word in one file of a hundred, against rg", workspace.value, FREQUENT_WORD),
      ...(await measureServer(workspace.value)),
    ];
  } finally {
    fs.rmSync(scratch, { recursive: true });
  }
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

/** The picker is typed into from the server's start until it finds a word. The model is a stand-in with a script. */
async function measureServer(workspace: Workspace): Promise<Ratio[]> {
  const model = await startStandInModel();
  const server = await serve(workspace, { PAPAYU_LLM_API_URL: model.url, PAPAYU_LLM_MODEL: "stand-in" });
  const pick = async (): Promise<void> => {
    let found: Suggestions;
    do found = JSON.parse(await server.get(`/api/files?q=${RARE_WORD}`));
    while (found.indexing);
    if (found.paths.length === 0) throw new Error(`The picker did not find ${RARE_WORD}.`);
  };
  const search = async (): Promise<void> => {
    const requests = [RARE_WORD, COMMON_WORD, "noSuchName"].map((query) => ({ type: "search", query }));
    model.reply(requestReply(...requests), JSON.stringify({ summary: "Nothing needs to change.", actions: [] }));
    await server.move("propose", { text: "Tidy up", picks: [] });
    if (!model.requests.at(-1)?.prompt.includes(`${RARE_WORD}();`)) throw new Error("The model was sent no hit.");
  };
  try {
    return [
      await healthUnder("the picker, while it indexes", server, pick, 1),
      await healthUnder("the picker, afterwards", server, pick),
      await healthUnder("a model's three searches", server, search, 3),
    ];
  } finally {
    await Promise.all([server.stop(), model.close()]);
  }
}

/** Stretches of this project's source, in packages that each have a .gitignore. */
async function makeMonorepo(root: string): Promise<void> {
  const lib = path.join(packageRoot(), "lib");
  const names = fs.readdirSync(lib, { recursive: true, encoding: "utf8" }).sort();
  const source = names
    .filter((name) => name.endsWith(".ts") && !name.includes("generated"))
    .map((name) => fs.readFileSync(path.join(lib, name), "utf8"))
    .join("");
  for (let index = 0; index < FILES; index += 1) {
    const folderIndex = Math.floor(index / FILES_A_FOLDER);
    const packageFolder = path.join(root, "packages", `p${Math.floor(folderIndex / FOLDERS_A_PACKAGE)}`);
    const folder = path.join(packageFolder, "src", `part${folderIndex}`);
    if (index % FILES_A_FOLDER === 0) fs.mkdirSync(folder, { recursive: true });
    if (index % (FILES_A_FOLDER * FOLDERS_A_PACKAGE) === 0)
      fs.writeFileSync(path.join(packageFolder, ".gitignore"), "/out\n*.tmp\n");
    const size = FILE_CHARS[index % FILE_CHARS.length] ?? 0;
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
