import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll } from "vitest";
import type { Job } from "./writer-main";

export interface Writer {
  child: ChildProcess;
  /** Gives the job's result, or "killed". */
  run(job: Job): Promise<unknown>;
}

/** Bundles writer-main.ts once for a test file, so that each of its many processes starts quickly. */
export function useWriters(): () => Promise<Writer> {
  let folder = "";
  const script = () => path.join(folder, "writer.cjs");
  beforeAll(async () => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-writer-"));
    await build({
      entryPoints: [path.join(import.meta.dirname, "writer-main.ts")],
      outfile: script(),
      bundle: true,
      platform: "node",
      define: { "import.meta.url": JSON.stringify(import.meta.url) },
      supported: { "dynamic-import": false },
    });
  });
  afterAll(() => fs.rmSync(folder, { recursive: true }));

  return async () => {
    const child = fork(script(), { execArgv: [], env: { PATH: process.env.PATH } });
    await once(child, "message");
    async function run(job: Job) {
      let result: unknown;
      child.once("message", (message) => {
        result = message;
      });
      child.send(job);
      const [code, signal] = await once(child, "close");
      if (signal !== "SIGKILL" && code !== 0) throw new Error(`The writer ended with ${code ?? signal}.`);
      return signal ? "killed" : result;
    }
    return { child, run };
  };
}
