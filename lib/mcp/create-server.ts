import { randomUUID } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import { version } from "../../package.json";
import type { Host } from "../runner/host";
import {
  applyEdits,
  applyInput,
  type Connection,
  previewEdits,
  previewInput,
  type ServerOptions,
  undoEdits,
  undoInput,
} from "./edit-tools";
import { readFile, readFileInput, searchInput, searchTraces, showInput, showTrace } from "./read-tools";

const MAX_REMEMBERED_CALLS = 200;
const PROGRESS_EVERY_MS = 1000;
const READS = { readOnlyHint: true, openWorldHint: false };
const WRITES = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };

/** The MCP server of one workspace. Without `allowWrite`, the tools that write do not exist. */
export function createServer(host: Host, options: ServerOptions): McpServer {
  const { workspace } = host;
  const { allowWrite } = options;
  const connection: Connection = {
    ...host,
    ...options,
    id: randomUUID(),
    previews: new Map(),
    applied: new Set(),
    calls: [],
  };
  const writing = allowWrite ? "Then write it with apply_edits." : "This server writes nothing.";
  const server = new McpServer(
    { name: "papayu", version },
    { instructions: `Read a file with read_file, and try a change with preview_edits. ${writing}` },
  );
  const client = (): string => server.server.getClientVersion()?.name.slice(0, 200) ?? "mcp";
  const noted = (tool: string, result: CallToolResult, more: Record<string, string> = {}): CallToolResult => {
    const fields = { tool, client: client(), ok: !result.isError, ...more };
    connection.calls = [
      ...connection.calls.slice(-MAX_REMEMBERED_CALLS),
      { at: Date.now(), event: "MCP_CALL", fields },
    ];
    return result;
  };

  server.registerTool(
    "read_file",
    {
      description: "A text file, or some of its lines, with the sha256 that an edit needs.",
      inputSchema: readFileInput,
      annotations: READS,
    },
    (input) => noted("read_file", readFile(workspace, input), { path: input.path.slice(0, 300) }),
  );
  server.registerTool(
    "preview_edits",
    {
      description:
        "Works out a change without writing it, and gives its diff and a preview_id. A change that breaks a file's syntax is refused, and other damage, such as an undefined name, is listed: mend it and preview again. A miss gives each failure's code, cause, the file's real lines (excerpt) and often a verified fix: send fix.edit in place of the edit that failed. Where fix.safe is false, first make sure that it is what you meant.",
      inputSchema: previewInput,
      annotations: READS,
    },
    (input) => previewEdits(connection, client(), input),
  );
  server.registerTool(
    "search_traces",
    {
      description: "Lists the traces of earlier edits that match a query, newest first.",
      inputSchema: searchInput,
      annotations: READS,
    },
    async (input, request) => noted("search_traces", await reportingProgress(request, searchTraces(workspace, input))),
  );
  server.registerTool(
    "show_trace",
    { description: "One trace: its attempts, failures and diffs.", inputSchema: showInput, annotations: READS },
    (input) => noted("show_trace", showTrace(workspace, input)),
  );
  if (!allowWrite) return server;

  server.registerTool(
    "apply_edits",
    {
      description:
        "Writes a preview, all or nothing, if its files are unchanged. If the workspace's check then fails, it is rolled back.",
      inputSchema: applyInput,
      annotations: WRITES,
    },
    (input, request) => reportingProgress(request, applyEdits(connection, input, request.signal)),
  );
  server.registerTool(
    "undo",
    {
      description: "Takes back the latest change that apply_edits wrote.",
      inputSchema: undoInput,
      annotations: WRITES,
    },
    (input, request) => reportingProgress(request, undoEdits(connection, input)),
  );
  return server;
}

/** Clients give up on a call that is silent for a minute, which would cancel a long check and roll its change back. */
async function reportingProgress(
  { _meta, sendNotification }: RequestHandlerExtra<ServerRequest, ServerNotification>,
  work: Promise<CallToolResult>,
): Promise<CallToolResult> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work;
  let progress = 0;
  const timer = setInterval(() => {
    progress += 1;
    const params = { progressToken, progress, message: `Still at work after ${progress} s.` };
    // A client that has gone cancels the work through its signal.
    sendNotification({ method: "notifications/progress", params }).catch(() => {});
  }, PROGRESS_EVERY_MS);
  return work.finally(() => clearInterval(timer));
}
