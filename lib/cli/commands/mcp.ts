import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createServer } from "../../mcp/create-server";
import type { CommandContext, ExitCode } from "../command-context";
import { recoverFirst } from "../recover-first";

/** Serves until the client closes stdin. Stdout carries the protocol alone. */
export async function run(
  { workspace, settings }: CommandContext,
  { allowWrite = false }: { allowWrite?: boolean },
): Promise<ExitCode> {
  if (allowWrite) await recoverFirst(workspace);
  await createServer({ workspace, settings }, allowWrite).connect(new StdioServerTransport());
  await once(process.stdin, "end");
  return 0;
}
