import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { COMMAND, papayu } from "../cli/testing/papayu";
import { sha256 } from "../protocol/sha256";
import { editReply } from "../run/testing/replies";
import { scratchHost } from "../session/testing/scratch";
import { readTrace } from "../traces/read-trace";
import { unwrap } from "../workspace/testing/scratch";

const FILE = "def f(x):\r\n    if x:\r\n        keep(x)\r\n";
const EDIT = { path: "a.py", base_sha256: sha256(FILE), edits: [{ before: "keep(x)", after: "drop(x)" }] };

async function connect(flags: string[], env: Record<string, string> = {}) {
  const host = scratchHost({ "a.py": FILE, ".env": "KEY=1\n" });
  const client = new Client({ name: "some-agent", version: "1" });
  const args = [COMMAND, "mcp", "-C", host.workspace.root, ...flags];
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args,
      env: { PAPAYU_HOME: host.workspace.home, ...env },
      stderr: "ignore",
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, input: Record<string, unknown> = {}) => {
    const { content, isError = false } = await client.callTool({ name, arguments: input });
    return { isError, ...JSON.parse((content as { text: string }[])[0]?.text ?? "") };
  };
  return { host, client, call };
}

test("the official client reads a file, misses, applies the returned fix and undoes it", async () => {
  const { host, call } = await connect(["--allow-write"]);
  const file = await call("read_file", { path: "a.py" });
  expect(file).toMatchObject({ sha256: sha256(FILE), text: FILE.replaceAll("\r", ""), total_lines: 3 });

  const target = { path: "a.py", base_sha256: file.sha256 };
  const miss = await call("preview_edits", {
    ...target,
    edits: [{ before: "if x:\n    keep(x)", after: "if x > 0:\n    keep(x)" }],
  });
  expect(miss).toMatchObject({
    isError: true,
    error_code: "ERR_EDIT_BEFORE_NOT_FOUND",
    failures: [
      { cause: "whitespace", fix: { safe: true }, excerpt: { text: expect.stringContaining("        keep(x)") } },
    ],
  });

  const { preview_id } = await call("preview_edits", { ...target, edits: [miss.failures[0].fix.edit] });
  expect(host.read("a.py")).toBe(FILE);
  expect(await call("apply_edits", { preview_id })).toMatchObject({ isError: false, outcome: "applied" });
  expect(host.read("a.py")).toBe(FILE.replace("if x", "if x > 0"));
  expect(await call("undo")).toMatchObject({ isError: false, files: ["a.py"] });
  expect(await call("apply_edits", { preview_id })).toMatchObject({ error_code: "ERR_PREVIEW_STALE" });
  expect(host.read("a.py")).toBe(FILE);

  expect(await call("search_traces", { query: "model:some-agent" })).toMatchObject({ total: 2 });
  expect(await call("show_trace", { trace_id: miss.trace_id.slice(0, 8) })).toMatchObject({
    source: "mcp",
    events: [{ event: "MCP_CALL", tool: "read_file", client: "some-agent" }, { event: "VALIDATION_FAILED" }],
  });
});

test("without --allow-write there is no tool that writes, and protected files are never read", async () => {
  const { client, call } = await connect([]);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["read_file", "search_traces", "show_trace", "preview_edits"]);
  expect(await call("read_file", { path: ".env" })).toMatchObject({ isError: true, error_code: "ERR_PROTECTED_PATH" });
  expect(await call("read_file", { path: "../x" })).toMatchObject({ error_code: "ERR_INVALID_PATH" });
  expect(await call("read_file", { path: "a.py", start_line: 2, end_line: 2 })).toMatchObject({ text: "    if x:\n" });
});

test("a write goes through the check and the hash, and the user's own change can't be undone", async () => {
  const { host, call } = await connect(["--allow-write"], { PAPAYU_CHECK_COMMAND: "echo no good; exit 1" });
  const rolledBack = await call("apply_edits", await call("preview_edits", EDIT));
  expect(rolledBack).toMatchObject({ error_code: "ERR_CHECK_FAILED", check: { output: "no good\n" } });

  const preview = await call("preview_edits", EDIT);
  await papayu(host.workspace, ["apply"], { input: editReply("a.py", FILE, "def f", "def mine") });
  expect(await call("apply_edits", preview)).toMatchObject({ error_code: "ERR_EDIT_BASE_MISMATCH" });
  expect(await call("undo")).toMatchObject({ error_code: "ERR_NOTHING_TO_UNDO" });
  expect(host.read("a.py")).toBe(FILE.replace("def f", "def mine"));
});

test("a rollback says where it kept the bytes that it displaced", async () => {
  const { call } = await connect(["--allow-write"], { PAPAYU_CHECK_COMMAND: "echo mine > a.py; exit 1" });
  const { kept } = await call("apply_edits", await call("preview_edits", EDIT));
  expect(kept.map((file: string) => readFileSync(file, "utf8"))).toEqual(["mine\n"]);
});

test("a client that quits during the check leaves no unchecked change behind", async () => {
  const { host, client, call } = await connect(["--allow-write"], { PAPAYU_CHECK_COMMAND: "touch begun; sleep 20" });
  const preview = await call("preview_edits", EDIT);
  const unanswered = call("apply_edits", preview).catch(() => null);
  await expect.poll(() => existsSync(join(host.workspace.root, "begun")), { timeout: 10_000 }).toBe(true);
  await client.close();
  await unanswered;
  expect(host.read("a.py")).toBe(FILE);
  expect(unwrap(readTrace(host.workspace, preview.trace_id)).trace.outcome).toBe("rolled_back");
});

test("a long check reports progress, so that the client does not give up", async () => {
  const { host, client, call } = await connect(["--allow-write"], { PAPAYU_CHECK_COMMAND: "sleep 2.3" });
  const { preview_id } = await call("preview_edits", EDIT);
  const progress: number[] = [];
  await client.callTool({ name: "apply_edits", arguments: { preview_id } }, undefined, {
    onprogress: (report) => progress.push(report.progress),
  });
  expect(progress.slice(0, 2)).toEqual([1, 2]);
  expect(host.read("a.py")).toContain("drop(x)");
});

test("every result and every error stays within what a client takes, as whole JSON", async () => {
  const { host, call } = await connect([]);
  const text = '\t"a line" of \\text\n'.repeat(10_000);
  host.write("big.txt", text);
  const sizeOf = (result: object) => JSON.stringify(result).length;

  const preview = await call("preview_edits", { actions: [{ kind: "DELETE_FILE", path: "big.txt" }] });
  expect(preview.files[0].diff).toMatch(/more characters …\]$/);
  const read = await call("read_file", { path: "big.txt" });
  expect(read.text).toBe(text.split(/(?<=\n)/, read.end_line).join(""));
  for (const result of [preview, read, await call("show_trace", { trace_id: preview.trace_id })]) {
    expect(result.truncated).toBe(true);
    expect(sizeOf(result)).toBeLessThan(50_000);
  }

  const after = "new\n".repeat(5000);
  const edits = Array.from({ length: 30 }, () => ({ before: '"a line"', after }));
  const miss = await call("preview_edits", { path: "big.txt", base_sha256: sha256(text), edits });
  expect(sizeOf(miss)).toBeLessThan(10_100);
  expect(miss.failures.length + miss.failures_omitted).toBe(30);
  expect(miss.failures[0].cause).toBe("repeated");
  expect(JSON.stringify(miss)).not.toContain('"after"');
});

test("a move with a rename is one file of the preview", async () => {
  const { host, call } = await connect(["--allow-write"]);
  const { files, preview_id } = await call("preview_edits", {
    ...EDIT,
    edits: [{ before: "x", after: "y", replace_all: true }],
    actions: [{ kind: "MOVE_FILE", path: "a.py", to: "lib/b.py" }],
  });
  expect(files).toMatchObject([{ kind: "MOVE_FILE", to: "lib/b.py", notes: ["Edit 1: replaced in 3 places"] }]);
  await call("apply_edits", { preview_id });
  expect(host.read("lib/b.py")).toBe(FILE.replaceAll("x", "y"));
});

test.each([
  [[], ["syntax", undefined]],
  [["--strict"], ["syntax", "undefined"]],
  [["--force"], [undefined, undefined]],
])("with %j, broken syntax and an undefined name are refused as %j", async (flags, causes) => {
  const { call } = await connect(flags);
  const causeOf = async (after: string) =>
    (await call("preview_edits", { ...EDIT, edits: [{ before: "keep(x)", after }] })).failures?.[0].cause;
  expect([await causeOf("keep(x"), await causeOf("drop(x)")]).toEqual(causes);
});
