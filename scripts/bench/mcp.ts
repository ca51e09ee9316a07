// An agent's calls to a running `papayu mcp`, over its pipes.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import * as z from "zod";
import { writeVariedTraces } from "../../lib/trace-index/testing/varied-traces";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { COMMAND, environmentOf, runNode, workspaceIn } from "./server";
import { typeScriptCode } from "./source-code";

const answerSchema = z.object({ content: z.tuple([z.object({ text: z.string() })]) });

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const ws = workspaceIn(scratch, "workspace");
  execFileSync("git", ["init", "--quiet", ws.root]);
  writeVariedTraces(ws.root, 2333);
  const client = new Client({ name: "benchmark", version: "1" });
  const env = z.record(z.string(), z.string()).parse(environmentOf(ws));
  const args = [COMMAND, "mcp", "--allow-write"];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: ws.root, env, stderr: "ignore" }),
  );

  const call = async (name: string, given: Record<string, unknown>): Promise<Record<string, unknown>> => {
    const result = await client.callTool({ name, arguments: given });
    const [{ text }] = answerSchema.parse(result).content;
    if (result.isError) throw new Error(`${name} failed: ${text}`);
    return JSON.parse(text);
  };
  let count = 0;
  // Each round has text of its own, so that nothing remembered from an earlier one serves it.
  const edit = async (functions: number): Promise<void> => {
    const [name, after] = [`steps-${functions}.ts`, `limit: -${++count} }`];
    fs.writeFileSync(path.join(ws.root, name), `// Round ${count}.\n${typeScriptCode(functions)}`);
    const { sha256 } = await call("read_file", { path: name });
    const edits = [{ before: "limit: 40 }", after }];
    const { preview_id } = await call("preview_edits", { path: name, base_sha256: sha256, edits });
    await call("apply_edits", { preview_id });
    if (!fs.readFileSync(path.join(ws.root, name), "utf8").includes(after)) throw new Error(`${name} is wrong.`);
  };
  try {
    const times = await timeSides({
      bare: () => runNode(ws, ["-e", ""]),
      small: () => edit(200),
      large: () => edit(2000),
      search: () => call("search_traces", { query: "ERR_EDIT_" }),
    });
    // A server that is running should never be slower than the command that does the same.
    return [
      ratioOf("MCP: read, preview and apply, 20 KB / bare Node", times.small, times.bare, 6),
      ratioOf("… 200 KB / 20 KB", times.large, times.small, 12),
      ratioOf("… a search of 2,333 traces / bare Node", times.search, times.bare, 8),
    ];
  } finally {
    await client.close();
  }
}
