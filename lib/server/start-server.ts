import { once } from "node:events";
import { existsSync } from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { messageOf, type Result, refuse, succeed } from "../protocol/result";
import { packageRoot } from "../system/package-root";
import { errnoOf } from "../system/system-error";
import { rememberLaunchEnvironment } from "../workspace/check/user-environment";
import { guard, localOrigin, ownHosts } from "./access";

const DEFAULT_PORT = 4870;

interface ServerOptions {
  host: string;
  /** With none, the default port, or any free one if that is taken. */
  port?: number;
  token: string;
  allowedHosts: readonly string[];
}

/** Starts the built web app behind the guard, and gives its origin once it answers. */
export async function startServer({ host, port, token, allowedHosts }: ServerOptions): Promise<Result<string>> {
  if (!existsSync(path.join(packageRoot(), ".next", "BUILD_ID"))) {
    return refuse("ERR_BAD_INPUT", `The web app is not built. Run \`npm run build\` in ${packageRoot()}.`);
  }
  // No limit on the time that a request takes to arrive: an import is read only as fast as it is stored.
  const server = http.createServer({ requestTimeout: 0 });
  const bound = await listen(server, host, port);
  if (!bound.ok) return bound;

  const origin = localOrigin(host, bound.value);
  const app = loadApp(origin, bound.value);
  const guarded = guard(token, ownHosts(host, bound.value, allowedHosts), async (...both) => (await app)(...both));
  server.on("request", guarded);
  await app;

  const asked = http.get(`${origin}/api/health`, { agent: false, headers: { authorization: `Bearer ${token}` } });
  const [health] = (await once(asked, "response")) as [http.IncomingMessage];
  if (health.resume().statusCode === 200) return succeed(origin);
  return refuse(
    "ERR_IO",
    `The web app started, but answers with status ${health.statusCode}. Build or install it again.`,
  );
}

async function listen(server: http.Server, host: string, port: number | undefined): Promise<Result<number>> {
  try {
    await once(server.listen(port ?? DEFAULT_PORT, host), "listening");
    return succeed((server.address() as AddressInfo).port);
  } catch (error) {
    if (errnoOf(error) !== "EADDRINUSE") {
      return refuse("ERR_BAD_INPUT", `The server can't listen there (${messageOf(error)}). Check --host and --port.`);
    }
    if (port === undefined) return listen(server, host, 0);
    return refuse("ERR_BAD_INPUT", `Port ${port} is in use. Choose another, or leave out --port to get a free one.`);
  }
}

async function loadApp(origin: string, port: number): Promise<http.RequestListener> {
  rememberLaunchEnvironment();
  // React picks its build by NODE_ENV, which the user's shell may have set for a project of theirs.
  Object.assign(process.env, { NODE_ENV: "production" });
  // Next logs its start-up chatter to stdout, which is for the link. Its warnings and errors still reach stderr.
  console.log = (): void => {};
  const { default: next } = await import("next");
  const app = next({
    dev: false,
    dir: packageRoot(),
    hostname: new URL(origin).hostname,
    port,
    // Next adds an `upgrade` listener to the server that it finds, past the guard. This one never listens.
    httpServer: http.createServer(),
  });
  await app.prepare();
  return app.getRequestHandler();
}
