import { normalizePath } from "../../protocol/paths";
import type { ContextRequest } from "../../protocol/reply";
import { type Context, type Lookup, withFile } from "../../run/context/context";
import { lastCheckOutput } from "../../runner/last-check";
import { searchFiles } from "../../workspace/find/file-finder";
import { probeEnvironment } from "../../workspace/read/probe-environment";
import type { Workspace } from "../../workspace/workspace";
import type { Gathered } from "./gather-context";
import { withWishedFile } from "./read-for-prompt";

const MAX_REQUESTS_A_ROUND = 16;
const DEFAULT_LOG_LINES = 200;
const MAX_LOG_CHARS = 20_000;

interface Answered {
  context: Context;
  lookup: Lookup;
}

/** Adds what a model asked for to its context. What is held already is not read again. */
export async function answerRequests(
  workspace: Workspace,
  held: Context,
  requests: ContextRequest[],
): Promise<Gathered> {
  let context = held;
  const lookups: Lookup[] = [];
  for (const request of requests.slice(0, MAX_REQUESTS_A_ROUND)) {
    const answered = await answer(workspace, context, request);
    context = answered.context;
    lookups.push(answered.lookup);
  }
  if (requests.length > MAX_REQUESTS_A_ROUND) {
    const rest = { path: "further requests", reason: `at most ${MAX_REQUESTS_A_ROUND} are answered at a time` };
    context = { ...context, withheld: [...context.withheld, rest] };
  }
  return { context, lookups };
}

async function answer(workspace: Workspace, context: Context, request: ContextRequest): Promise<Answered> {
  switch (request.type) {
    case "read_file":
      return readFile(workspace, context, request);
    case "search":
      return search(workspace, context, request.query, request.glob);
    case "logs": {
      const lines = (lastCheckOutput(workspace) ?? "No check has been run yet.").trimEnd().split("\n");
      const logs = lines
        .slice(-Math.max(1, request.last_n ?? DEFAULT_LOG_LINES))
        .join("\n")
        .slice(-MAX_LOG_CHARS);
      return { context: { ...context, logs }, lookup: { kind: "logs", key: "check", hit: logs === context.logs } };
    }
    case "env": {
      const environment = context.environment ?? (await probeEnvironment());
      return {
        context: { ...context, environment },
        lookup: { kind: "env", key: "", hit: context.environment !== null },
      };
    }
  }
}

function readFile(workspace: Workspace, context: Context, request: ContextRequest & { type: "read_file" }): Answered {
  const normalised = normalizePath(request.path);
  const path = normalised.ok ? normalised.value : request.path;
  const held = context.files.find((file) => file.path === path);
  // Asking again for a whole file that is held means that what was shown of it was not enough.
  const isRanged = held !== undefined || request.start_line !== undefined || request.end_line !== undefined;
  const ranges = isRanged ? [{ start: request.start_line ?? 1, end: request.end_line ?? Number.MAX_SAFE_INTEGER }] : [];
  const wish = { path, origin: "requested" as const, ranges };
  return {
    context: held ? withFile(context, { ...held, ...wish }) : withWishedFile(workspace, context, wish),
    lookup: { kind: "read", key: path.slice(0, 300), hit: held !== undefined },
  };
}

async function search(
  workspace: Workspace,
  context: Context,
  query: string,
  glob: string | undefined,
): Promise<Answered> {
  const title = `for ${JSON.stringify(query.slice(0, 200))}${glob ? ` in ${glob.slice(0, 200)}` : ""}`;
  if (context.searches.some((held) => held.title === title)) {
    return { context, lookup: { kind: "search", key: title, hit: true } };
  }
  const found = await searchFiles(workspace, query, glob);
  const { matches = [], truncated = false } = found.ok ? found.value : {};
  const lines = matches.map(({ path, line, text }) => `${path}:${line}: ${text}`);
  const text =
    [...lines, ...(truncated ? ["[… more matches …]"] : [])].join("\n") || (found.ok ? "No matches." : found.message);
  return {
    context: { ...context, searches: [...context.searches, { title, text }] },
    lookup: { kind: "search", key: title, hit: false },
  };
}
