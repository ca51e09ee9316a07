import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createServer } from "../../mcp/create-server";
import type { ServerOptions } from "../../mcp/edit-tools";
import { type CommandContext, cancellable, recoverFirst } from "../command-context";

/** Serves until the client closes stdin and its calls are answered. Stdout carries the protocol alone. */
export async function run({ workspace, settings }: CommandContext, options: ServerOptions): Promise<void> {
  if (options.allowWrite) await recoverFirst(workspace);
  const server = createServer({ workspace, settings }, options);
  await server.connect(new StdioServerTransport());
  // A client that quits sends a signal. Closing cancels its calls, so a change that is being checked is rolled back.
  await cancellable((signal) => {
    signal.addEventListener("abort", () => void server.close());
    return once(process, "beforeExit");
  });
}
