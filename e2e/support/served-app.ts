import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";

export const ROOT = path.resolve(import.meta.dirname, "../..");
const COMMAND = path.join(ROOT, "dist/papayu.js");

type Env = Record<string, string>;

export interface AppOptions {
  /** The workspace's files, by path. */
  files?: Record<string, string | Uint8Array>;
  env?: Env;
  /** Opens the sample project instead. */
  demo?: boolean;
  /** Options of `papayu serve`. The default asks for a free port. */
  flags?: string[];
  /** Runs before the server starts, when the files are in place. */
  prepare?: (app: ServedApp) => unknown;
}

/** The built `papayu serve`, on a temporary workspace and home. */
export class ServedApp {
  private readonly scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "papayu-e2e-")));
  readonly home = path.join(this.scratch, "home");
  /** Stands for `~`, so that no test can come upon a real agent's logs. */
  readonly userHome = path.join(this.scratch, "user");
  workspace = path.join(this.scratch, "my projé");
  /** Such as `http://127.0.0.1:40123`. */
  origin = "";
  token = "";
  /** Everything that the server has written to stderr. */
  log = "";
  private env: Env = {};
  private server: ChildProcess | null = null;

  async start({
    files = {},
    env = {},
    demo = false,
    flags = ["--port", "0"],
    prepare,
  }: AppOptions = {}): Promise<this> {
    this.env = env;
    fs.mkdirSync(this.workspace);
    fs.mkdirSync(this.userHome);
    fs.mkdirSync(path.join(this.scratch, "tmp"));
    for (const [name, content] of Object.entries(files)) this.write(name, content);
    await prepare?.(this);
    await this.serve([demo ? "--demo" : this.workspace, ...flags]);
    return this;
  }

  /** Stops the server, and starts it again on the same port. */
  async restart({ signal, env }: { signal?: NodeJS.Signals; env?: Env } = {}): Promise<void> {
    await this.stop(signal);
    this.env = { ...this.env, ...env };
    await this.serve([this.workspace, "--port", new URL(this.origin).port]);
  }

  /** Gives the server's exit code. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    const { server } = this;
    if (server?.exitCode === null && server.signalCode === null) {
      server.kill(signal);
      await once(server, "exit");
    }
    return server?.exitCode ?? null;
  }

  async dispose(): Promise<void> {
    await this.stop();
    // An indexer that was just starting may still write. Only the asynchronous call lists a folder again when it retries.
    await fs.promises.rm(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  /** A link to a page, with the token that logs the browser in. */
  link(page = "/"): string {
    const url = new URL(page, this.origin);
    url.searchParams.set("token", this.token);
    return url.href;
  }

  /** A request with the token, as a script makes it. */
  fetch(route: string, init: RequestInit & { headers?: Env } = {}): Promise<Response> {
    return fetch(this.origin + route, { ...init, headers: { authorization: `Bearer ${this.token}`, ...init.headers } });
  }

  /** Runs a command in the workspace, with the server's home and settings. `crash` kills it outright. */
  async cli(args: string[], { input, env, crash }: { input?: string; env?: Env; crash?: AbortSignal } = {}) {
    const child = this.spawn(args, env);
    crash?.addEventListener("abort", () => child.kill("SIGKILL"));
    child.stdin.end(input);
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { code: child.exitCode, stdout, stderr };
  }

  path(name: string): string {
    return path.join(this.workspace, name);
  }

  read(name: string): string {
    return fs.readFileSync(this.path(name), "utf8");
  }

  write(name: string, content: string | Uint8Array): void {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content);
  }

  private spawn(args: string[], env: Env = {}) {
    const inherited = { ...process.env };
    for (const name of Object.keys(inherited)) {
      if (/^(PAPAYU_|XDG_|CLAUDE_|CODEX_|GEMINI_|OPENCODE_|AIDER_|FORCE_COLOR$)/.test(name)) delete inherited[name];
    }
    return spawn(process.execPath, [COMMAND, ...args], {
      cwd: this.workspace,
      env: {
        ...inherited,
        HOME: this.userHome,
        USERPROFILE: this.userHome,
        PAPAYU_HOME: this.home,
        TMPDIR: path.join(this.scratch, "tmp"),
        ...this.env,
        ...env,
      },
    });
  }

  private async serve(args: string[]): Promise<void> {
    const server = this.spawn(["serve", ...args, "--no-open", "--json"]);
    this.server = server;
    server.stderr.on("data", (chunk) => {
      this.log += chunk;
    });
    const printed = await new Promise<string>((resolve, reject) => {
      let stdout = "";
      server.stdout.on("data", (chunk) => {
        stdout += chunk;
        if (stdout.includes('"url"') && stdout.endsWith("}\n")) resolve(stdout);
      });
      server.on("close", (code) => reject(new Error(`The server ended with ${code}:\n${stdout}${this.log}`)));
    });
    const { url, workspace } = JSON.parse(printed);
    this.workspace = workspace;
    this.origin = new URL(url).origin;
    this.token = new URL(url).searchParams.get("token") ?? "";
  }
}
