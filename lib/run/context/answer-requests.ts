import type { ContextRequest } from "../../protocol/reply";
import type { Result } from "../../protocol/result";
import { type Context, type ContextFile, type Lookup, type Search, withAsk, withFile } from "./context";
import type { ContextBudget } from "./fit-context";
import { ALL_LINES } from "./line-ranges";
import { searchAnswer } from "./search-answer";

/** The files that hold a text. */
export interface Matches {
  paths: string[];
  /** What the model must know besides: the totals, and which files could not be searched. */
  remarks: string[];
}

/** Where the answers to a model's requests come from: the workspace, or what was stored of it. */
export interface Reader {
  /** The one spelling of a path that a model wrote. */
  pathOf: (raw: string) => string;
  file: (path: string) => Pick<ContextFile, "sha256" | "text"> | { reason: string };
  search: (query: string, glob?: string) => Promise<Result<Matches>>;
  /** The last check's output. */
  logs: () => string | null;
  environment: () => Promise<string>;
}

type Request<Type> = Extract<ContextRequest, { type: Type }>;

const MAX_REQUESTS_A_ROUND = 100;
const MAX_SEARCHES_A_ROUND = 16;
const DEFAULT_LOG_LINES = 200;
const MAX_LOG_CHARS = 20_000;
const MAX_NAME_CHARS = 300;
const TOO_MANY = {
  path: "further requests",
  reason: `at most ${MAX_REQUESTS_A_ROUND} are answered at a time, and ${MAX_SEARCHES_A_ROUND} of them may be searches`,
};

/** Adds what a model asked for to its context. What is held already is not read again. */
export async function answerRequests(
  held: Context,
  requests: ContextRequest[],
  reader: Reader,
  budget: ContextBudget,
): Promise<{ context: Context; lookups: Lookup[] }> {
  const first = requests.slice(0, MAX_REQUESTS_A_ROUND);
  const searches = first.filter((request) => request.type === "search").slice(0, MAX_SEARCHES_A_ROUND);
  const taken = first.filter((request) => request.type !== "search" || searches.includes(request));
  // One round's searches take at most half of the budget together, and one alone a quarter.
  const room = budget.max_total_chars / Math.max(4, 2 * searches.length);
  const results = await Promise.all(searches.map((request) => search(held, request, reader, room)));

  const withheld = held.withheld.filter(({ path }) => path !== TOO_MANY.path);
  let context: Context = { ...held, withheld: taken.length < requests.length ? [...withheld, TOO_MANY] : withheld };
  const lookups: Lookup[] = [];
  for (const request of taken) {
    switch (request.type) {
      case "read_file": {
        const path = reader.pathOf(request.path).slice(0, MAX_NAME_CHARS);
        lookups.push({ kind: "read", key: path, hit: context.files.some((file) => file.path === path) });
        context = withRequestedFile(context, { ...request, path }, reader);
        break;
      }
      case "search": {
        const title = titleOf(request);
        const others = context.searches.filter((other) => other.title !== title);
        lookups.push({ kind: "search", key: title, hit: others.length < context.searches.length });
        const answer = results.filter((result) => result.title === title).slice(0, 1);
        context = withAsk({ ...context, searches: [...others, ...answer] }, { type: "search", title });
        break;
      }
      case "logs": {
        const lines = (reader.logs() ?? "No check has been run yet.").trimEnd().split("\n");
        const logs = lines
          .slice(-Math.max(1, request.last_n ?? DEFAULT_LOG_LINES))
          .join("\n")
          .slice(-MAX_LOG_CHARS);
        lookups.push({ kind: "logs", key: "check", hit: logs === context.logs });
        context = withAsk({ ...context, logs }, { type: "logs" });
        break;
      }
      case "env": {
        lookups.push({ kind: "env", key: "", hit: context.environment !== null });
        const environment = context.environment ?? (await reader.environment());
        context = withAsk({ ...context, environment }, { type: "env" });
        break;
      }
    }
  }
  return { context, lookups };
}

function withRequestedFile(
  held: Context,
  { path, start_line, end_line }: Request<"read_file">,
  reader: Reader,
): Context {
  const isRanged = start_line !== undefined || end_line !== undefined;
  const range = isRanged ? { start: start_line ?? 1, end: end_line ?? ALL_LINES.end } : null;
  const withheld = held.withheld.filter((other) => other.path !== path);
  const context = withAsk({ ...held, withheld }, { type: "file", path, range });
  const read = readThrough(held, path, reader);
  if ("reason" in read) return { ...context, withheld: [...withheld, { path, reason: read.reason }] };
  return withFile(context, { ...read, ranges: [range ?? ALL_LINES] });
}

/** A file that is held is shown as it was read then, so that a prompt never has two versions of it. */
function readThrough(context: Context, path: string, reader: Reader): ContextFile | { reason: string } {
  const read = context.files.find((file) => file.path === path) ?? reader.file(path);
  return "reason" in read ? read : { path, sha256: read.sha256, text: read.text, origin: "requested", ranges: [] };
}

function titleOf({ query, glob }: Request<"search">): string {
  return `for ${JSON.stringify(query.slice(0, MAX_NAME_CHARS))}${glob ? ` in ${glob.slice(0, MAX_NAME_CHARS)}` : ""}`;
}

async function search(context: Context, request: Request<"search">, reader: Reader, room: number): Promise<Search> {
  const title = titleOf(request);
  const held = context.searches.find((other) => other.title === title);
  if (held?.excerpts) return held;
  const found = await reader.search(request.query, request.glob);
  if (!found.ok) return { title, text: found.message };
  const files = found.value.paths.map((path) => readThrough(context, path, reader)).filter((read) => "text" in read);
  const { text, excerpts } = searchAnswer(request.query, files, room);
  return { title, text: [...found.value.remarks, text || "No matches."].join("\n"), excerpts };
}
