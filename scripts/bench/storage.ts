// What a one-line edit leaves on disk, in `.papa-yu` and the home folder together.
import fs from "node:fs";
import path from "node:path";
import { startStandInModel } from "../../lib/model/testing/stand-in-model";
import { editReply } from "../../lib/run/testing/replies";
import { packageRoot } from "../../lib/system/package-root";
import type { Workspace } from "../../lib/workspace/workspace";
import { runWithModel } from "./commands";
import type { BenchOptions, Ratio } from "./measure";
import { COMMAND, runNode, workspaceIn } from "./server";
import { ownSource } from "./source-code";

const FILE = "source.txt";
const [BEFORE, AFTER] = ["RETRY_LIMIT = 0;", "RETRY_LIMIT = 1;"];

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  // Generated lines would compress far better than real code.
  const source = `${ownSource().slice(0, 100_000).toWellFormed()}\nconst ${BEFORE}\n`;
  const reply = editReply(FILE, source, BEFORE, AFTER);
  const storedBy = async (command: string, edit: (ws: Workspace) => unknown): Promise<Ratio> => {
    const ws = workspaceIn(path.join(scratch, command), "workspace");
    fs.writeFileSync(path.join(ws.root, FILE), source);
    // A run picks some of these for its prompt.
    const filter = (name: string): boolean => !/fixtures|\.test\./.test(path.basename(name));
    fs.cpSync(path.join(packageRoot(), "lib", "engine"), path.join(ws.root, "engine"), { recursive: true, filter });
    await edit(ws);
    if (!fs.readFileSync(path.join(ws.root, FILE), "utf8").includes(AFTER)) throw new Error("Nothing was written.");
    const bytes = bytesIn(ws.dataFolder) + bytesIn(ws.home);
    const name = `Bytes that \`${command}\` stores / the 100 KB file`;
    return { name, ratio: bytes / Buffer.byteLength(source), target: 4, detail: `${Math.round(bytes / 1000)} KB` };
  };
  const model = await startStandInModel();
  model.reply(reply);
  try {
    return [
      await storedBy("apply", (ws) => runNode(ws, [COMMAND, "apply", "-"], reply)),
      await storedBy("run", (ws) => runWithModel(ws, model, `apply: raise RETRY_LIMIT in ${FILE}`, "--yes")),
    ];
  } finally {
    await model.close();
  }
}

function bytesIn(folder: string): number {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + fs.statSync(path.join(parentPath, name)).size, 0);
}
