import { once } from "node:events";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { version } from "../../../package.json";
import { addEditTools, type ServerOptions } from "../../mcp/edit-tools";
import { addReadTools } from "../../mcp/read-tools";
import { clientOf } from "../../mcp/tool-result";
import type { RunEvent } from "../../run/run-state";
import { type CommandContext, cancellable, recoverFirst } from "../command-context";

const MAX_REMEMBERED_CALLS = 200;

/** Serves one client until it closes stdin and its calls are answered. Stdout carries the protocol alone. */
export async function run({ workspace, settings }: CommandContext, options: ServerOptions): Promise<void> {
  if (options.allowWrite) await recoverFirst(workspace);
  const writing = options.allowWrite ? "Then write it with apply_edits." : "This server writes nothing.";
  const server = new McpServer(
    { name: "papayu", version },
    { instructions: `Read a file with read_file, and try a change with preview_edits. ${writing}` },
  );
  const calls: RunEvent[] = [];
  addReadTools(server, workspace, (tool, result, more) => {
    const fields = { tool, client: clientOf(server), ok: !result.isError, ...more };
    calls.push({ at: Date.now(), event: "MCP_CALL", fields });
    if (calls.length > MAX_REMEMBERED_CALLS) calls.shift();
    return result;
  });
  addEditTools(server, { workspace, settings }, options, calls);

  await server.connect(new StdioServerTransport());
  // A client that quits sends a signal. Closing cancels its calls, so a change that is being checked is rolled back.
  await cancellable((signal) => {
    signal.addEventListener("abort", () => void server.close());
    return once(process, "beforeExit");
  });
}
