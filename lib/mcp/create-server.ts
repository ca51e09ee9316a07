import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { version } from "../../package.json";
import type { RunEvent } from "../run/run-state";
import type { Host } from "../runner/host";
import { addEditTools, type ServerOptions } from "./edit-tools";
import { addReadTools } from "./read-tools";
import { clientOf } from "./tool-result";

const MAX_REMEMBERED_CALLS = 200;

/** The MCP server of one workspace, for one client. */
export function createServer(host: Host, options: ServerOptions): McpServer {
  const writing = options.allowWrite ? "Then write it with apply_edits." : "This server writes nothing.";
  const server = new McpServer(
    { name: "papayu", version },
    { instructions: `Read a file with read_file, and try a change with preview_edits. ${writing}` },
  );
  const calls: RunEvent[] = [];
  addReadTools(server, host.workspace, (tool, result, more) => {
    const fields = { tool, client: clientOf(server), ok: !result.isError, ...more };
    calls.push({ at: Date.now(), event: "MCP_CALL", fields });
    if (calls.length > MAX_REMEMBERED_CALLS) calls.shift();
    return result;
  });
  addEditTools(server, host, options, calls);
  return server;
}
