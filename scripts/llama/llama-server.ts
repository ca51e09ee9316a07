import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import envPaths from "env-paths";
import { makeGguf } from "./make-gguf";

const START_TIMEOUT_MS = 60_000;

/** A real llama.cpp server on loopback, with a tiny model of random weights in which one byte is one token. */
export async function startLlamaServer(key: string, contextTokens: number): Promise<{ url: string; stop(): void }> {
  const program = findOrInstall();
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-llama-"));
  const model = path.join(folder, "tiny.gguf");
  fs.writeFileSync(model, makeGguf());

  const port = await freePort();
  const flags = `--alias tiny --host 127.0.0.1 --port ${port} -c ${contextTokens} -np 1 -t 1 --seed 1 --api-key ${key} --offline --no-ui --cache-ram 0`;
  const server = spawn(program, ["-m", model, ...flags.split(" ")], { stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  server.stderr.on("data", (data) => {
    log = `${log}${data}`.slice(-4000);
  });
  const stop = (): void => {
    server.kill();
    fs.rmSync(folder, { recursive: true, force: true });
  };

  const origin = `http://127.0.0.1:${port}`;
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (server.exitCode === null && server.signalCode === null && Date.now() < deadline) {
    const health = await fetch(`${origin}/health`).catch(() => null);
    if (health?.ok) return { url: `${origin}/v1`, stop };
    await sleep(200);
  }
  stop();
  throw new Error(`${program} did not start:\n${log}`);
}

function findOrInstall(): string {
  const named = process.env.LLAMA_SERVER;
  if (named && !runs(named)) throw new Error(`LLAMA_SERVER is ${named}, which does not run.`);
  if (named) return named;
  const prefix = path.join(envPaths("papayu-web", { suffix: "" }).cache, "llama.cpp");
  const cached = path.join(prefix, "bin", "llama-server");
  const found = ["llama-server", cached].find(runs);
  if (found) return found;
  if (!runs("micromamba")) {
    throw new Error("No llama-server was found. Put one on PATH, name it in LLAMA_SERVER, or install micromamba.");
  }
  console.log(`Installing llama.cpp from conda-forge into ${prefix} (about 1 GB).`);
  execFileSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "llama.cpp=*=cpu*"], {
    stdio: ["ignore", "inherit", "inherit"],
  });
  return cached;
}

function runs(program: string): boolean {
  return spawnSync(program, ["--version"], { stdio: "ignore" }).status === 0;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
