import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { packageRoot } from "../../lib/system/package-root";
import type { Workspace } from "../../lib/workspace/workspace";

export interface Server {
  /** The whole body of a page. Throws unless the status is 200. */
  get(page: string): Promise<string>;
  /** The memory of the server's own process, and that of its children. */
  residentBytes(): [own: number, children: number];
  stop(): Promise<void>;
}

/** What to give Node to run the built command on a workspace. */
export function papayuArguments(ws: Workspace, ...words: string[]): { args: string[]; env: NodeJS.ProcessEnv } {
  const args = [path.join(packageRoot(), "dist", "papayu.js"), ...words, "-C", ws.root];
  return { args, env: { ...process.env, PAPAYU_HOME: ws.home } };
}

/** Starts `papayu serve` on a free port, and waits for its link. */
export async function serve(ws: Workspace): Promise<Server> {
  const { args, env } = papayuArguments(ws, "serve", "--port", "0", "--no-open", "--json");
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  const [printed] = await Promise.race([once(child.stdout, "data"), ended]);
  const { url } = Buffer.isBuffer(printed) ? JSON.parse(printed.toString()) : { url: undefined };
  if (!url) throw new Error("The server did not start. Run `npm run build` first.");
  const link = new URL(url);
  const headers = { authorization: `Bearer ${link.searchParams.get("token")}` };
  return {
    async get(page) {
      const response = await fetch(new URL(page, link), { headers });
      if (response.status !== 200) throw new Error(`${page} answered ${response.status}.`);
      return response.text();
    },
    residentBytes() {
      const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
      const processes = table.map((line) => line.trim().split(/\s+/).map(Number));
      const bytesWhere = (column: number): number =>
        processes.reduce((sum, row) => sum + (row[column] === child.pid ? (row[2] ?? 0) * 1024 : 0), 0);
      return [bytesWhere(0), bytesWhere(1)];
    },
    async stop() {
      child.kill();
      await ended;
    },
  };
}
