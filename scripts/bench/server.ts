import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { PageNews } from "../../lib/session/view/follow-session";
import type { PageView } from "../../lib/session/view/page-view";
import { packageRoot } from "../../lib/system/package-root";
import { openWorkspace, type Workspace } from "../../lib/workspace/workspace";

export interface Server {
  /** The link that it printed, with its token. */
  link: URL;
  /** The whole body of a page. Throws unless the status is 200. */
  get(page: string): Promise<string>;
  /** Calls one of the page's actions, and follows its session as the page does until it rests. */
  move(action: string, given: object): Promise<PageView>;
  stop(): Promise<void>;
}

/** None of the user's variables: NODE_OPTIONS or NODE_EXTRA_CA_CERTS would slow every start, and flatter a ratio. */
export function environmentOf(ws: Workspace): NodeJS.ProcessEnv {
  return { NODE_ENV: "production", PATH: process.env.PATH, HOME: path.dirname(ws.home), PAPAYU_HOME: ws.home };
}

/** What to give Node to run the built command. */
export const COMMAND = path.join(packageRoot(), "dist", "papayu.js");

/** Runs Node in a workspace, with its output going to pipes, and gives its stdout. Throws unless it exits with 0. */
export function runNode(ws: Workspace, args: string[], input?: string): string {
  const options = {
    cwd: ws.root,
    env: environmentOf(ws),
    input,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 30,
  } as const;
  return execFileSync(process.execPath, args, options);
}

/** Starts `papayu serve` on a free port, and waits for its link. */
export async function serve(ws: Workspace, variables: Record<string, string> = {}): Promise<Server> {
  const args = [COMMAND, "serve", ws.root, "--port", "0", "--no-open", "--json"];
  const env = { ...environmentOf(ws), ...variables };
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  // The events of runs would drown the figures.
  createInterface(child.stderr).on("line", (line) => line.startsWith("[") || console.error(line));
  const ended = once(child, "exit");
  const [printed] = await Promise.race([once(child.stdout, "data"), ended]);
  const { url } = Buffer.isBuffer(printed) ? JSON.parse(printed.toString()) : { url: undefined };
  if (!url) throw new Error("The server did not start. Run `npm run build` first.");
  const link = new URL(url);
  const headers = { authorization: `Bearer ${link.searchParams.get("token")}` };
  return {
    link,
    async get(page) {
      const response = await fetch(new URL(page, link), { headers });
      if (response.status !== 200) throw new Error(`${page} answered ${response.status}.`);
      return response.text();
    },
    async move(action, given) {
      const body = JSON.stringify([{ workspace_id: ws.id, session_id: null, ...given }]);
      const asked = { method: "POST", headers: { ...headers, "next-action": actionId(action) }, body };
      const answer = await (await fetch(link.origin, asked)).text();
      const [, id] = /"session_id":"([^"]+)"/.exec(answer) ?? [];
      if (!id) throw new Error(`${action} started no session: ${answer}`);
      const events = await fetch(new URL(`/api/sessions/${id}/events`, link), { headers });
      const stream = Readable.from(events.body ?? []);
      for await (const line of createInterface(stream)) {
        const news: PageNews | null = line.startsWith("data: ") ? JSON.parse(line.slice(6)) : null;
        if (news?.type !== "view" || news.view.is_busy) continue;
        stream.destroy();
        return news.view;
      }
      throw new Error("The session's events ended too soon.");
    },
    async stop() {
      child.kill();
      await ended;
    },
  };
}

function actionId(name: string): string {
  const manifest = fs.readFileSync(path.join(packageRoot(), ".next/server/server-reference-manifest.json"), "utf8");
  const actions = Object.entries<{ exportedName: string }>(JSON.parse(manifest).node);
  return actions.find(([, { exportedName }]) => exportedName === name)?.[0] ?? name;
}

/** A folder under `top`, which also holds its home folder. */
export function workspaceIn(top: string, name: string): Workspace {
  fs.mkdirSync(path.join(top, name), { recursive: true });
  const opened = openWorkspace(path.join(top, name), path.join(top, "home"));
  if (!opened.ok) throw new Error(opened.message);
  return opened.value;
}
