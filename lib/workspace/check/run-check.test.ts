import fs from "node:fs";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { probeEnvironment } from "../read/probe-environment";
import { hasEnded, pidIn, scratchWorkspace, until } from "../testing/scratch";
import { runCheck } from "./run-check";

const run = (command: string, workspace = scratchWorkspace()) => runCheck(workspace, { command, timeoutSec: 100 });

afterEach(() => void vi.unstubAllEnvs());

test("it runs in the workspace with no stdin, and its two streams come in order, without colours", async () => {
  const workspace = scratchWorkspace();
  const result = await run(`cat; pwd; echo 'é "x"' >&2; printf '\\033[31mred\\033[0m'; exit 7`, workspace);
  expect(result).toMatchObject({
    passed: false,
    exit_code: 7,
    timed_out: false,
    output: `${workspace.root}\né "x"\nred`,
  });
});

test("it sees no key and no token, and the other variables as they are", async () => {
  for (const name of ["LLM_API_KEY", "TAVILY_API_KEY", "TOKEN"]) vi.stubEnv(`PAPAYU_${name}`, "hush-hush");
  vi.stubEnv("PAPAYU_LLM_MAX_TOKENS", "77");
  vi.stubEnv("PROJECT_KEY", "theirs");
  const { output } = await run("env");
  expect(output).not.toContain("hush-hush");
  expect(output).toContain("PAPAYU_LLM_MAX_TOKENS=77");
  expect(output).toContain("PROJECT_KEY=theirs");
});

test("a flood of output is drained, and its start and end are kept", async () => {
  const chunks: string[] = [];
  const command = "echo first; yes | head -c 20000000; echo last";
  const onOutput = (text: string) => void chunks.push(text);
  const { passed, output } = await runCheck(scratchWorkspace(), { command, timeoutSec: 100, onOutput });
  expect(passed).toBe(true);
  expect(output).toMatch(/^first\n[y\n]+\[19936011 characters left out\][y\n]+last\n$/);
  expect(chunks.join("").length).toBeGreaterThan(900_000);
  expect(chunks.join("").length).toBeLessThan(1_000_100);
});

test("output is streamed while it runs", async () => {
  const workspace = scratchWorkspace();
  const onOutput = () => fs.writeFileSync(path.join(workspace.root, "seen"), "");
  const command = "echo waiting; until [ -e seen ]; do sleep 0.01; done";
  expect(await runCheck(workspace, { command, timeoutSec: 100, onOutput })).toMatchObject({ passed: true });
});

test("it is done when it exits, though a grandchild holds the pipe and lives on", async () => {
  const workspace = scratchWorkspace();
  const result = await run("sleep 600 & echo $! > pid; echo done", workspace);
  const sleeper = await pidIn(path.join(workspace.root, "pid"));
  expect(hasEnded(sleeper)).toBe(false);
  process.kill(sleeper);
  expect(result).toMatchObject({ passed: true, output: "done\n" });
});

test("a time-out fails it", async () => {
  const result = await runCheck(scratchWorkspace(), { command: "sleep 600", timeoutSec: 0.05 });
  expect(result).toMatchObject({ passed: false, timed_out: true, cancelled: false, exit_code: null });
});

test.each([
  ["exits with 0 when told to end", "trap 'exit 0' TERM"],
  ["won't end when told", "trap '' TERM"],
])("cancelling ends the whole group of a check that %s", async (_, trap) => {
  const workspace = scratchWorkspace();
  const cancel = new AbortController();
  const command = `${trap}; sh -c 'trap "" TERM; echo $$ > pid; exec sleep 600' & wait`;
  const result = runCheck(workspace, { command, timeoutSec: 100, signal: cancel.signal });
  const sleeper = await pidIn(path.join(workspace.root, "pid"));
  cancel.abort();
  expect(await result).toMatchObject({ passed: false, cancelled: true, timed_out: false });
  await until(() => hasEnded(sleeper));
});

test("one that was cancelled beforehand never starts, and one that can't start says so", async () => {
  const workspace = scratchWorkspace();
  const result = await runCheck(workspace, { command: "touch ran", timeoutSec: 100, signal: AbortSignal.abort() });
  expect([result.cancelled, fs.readdirSync(workspace.root)]).toEqual([true, []]);
  expect(await run("no-such-program-here")).toMatchObject({
    exit_code: 127,
    output: expect.stringContaining("no-such-program-here"),
  });
  fs.rmdirSync(workspace.root);
  expect(await run("true", workspace)).toMatchObject({
    passed: false,
    output: expect.stringContaining("could not be started"),
  });
});

test("the probe gives versions alone, from outside the workspace, and runs no program of a project's", async () => {
  const script = (text: string) => ({ text: `#!/bin/sh\n${text}\n`, mode: 0o755 });
  const { root } = scratchWorkspace({
    "../bin/cargo": script('[ "$PWD" = / ] && [ -z "$PAPAYU_TOKEN" ] && echo "cargo 1.2.3 (in $HOME)"'),
    "node_modules/.bin/go": script("echo go6.6.6"),
  });
  vi.stubEnv("PATH", [path.join(root, "node_modules/.bin"), path.join(root, "../bin")].join(path.delimiter));
  vi.stubEnv("PAPAYU_TOKEN", "hush");
  expect(await probeEnvironment()).toMatch(/^system: .+\ncargo: 1\.2\.3$/);
});

test("a bare password is withheld if it is short, or its `.env` lies above the workspace or behind many settings", async () => {
  const outer = scratchWorkspace();
  const put = (name: string, text: string) => {
    fs.mkdirSync(path.dirname(path.join(outer.root, name)), { recursive: true });
    fs.writeFileSync(path.join(outer.root, name), text);
  };
  put(".git/HEAD", "ref: refs/heads/main\n");
  put(".env", "DB_PASSWORD=Zr8vTq4Wn6Yb\nADMIN_PASSWORD=Xk7pq2Lm\nPG_PASSWORD=postgres\n");
  put("packages/api/services/mail/.env", "SMTP_PASSWORD=Hq3wLp9Vd2Ks\n");
  for (let n = 0; n < 120; n += 1) put(`packages/api/config/${n}.yml`, "retries: 3\n");
  const command = "printf 'got %s\\n' Zr8vTq4Wn6Yb Xk7pq2Lm Hq3wLp9Vd2Ks postgres";
  const { output } = await run(command, { ...outer, root: path.join(outer.root, "packages", "api") });
  expect(output).toMatch(/^(?:\[… left out.*\n){3}got postgres\n?$/);
});
