import type { LineRange } from "../../engine/failure";
import type { ContextRequest } from "../../protocol/reply";
import type { Result } from "../../protocol/result";
import { whyLeftOut } from "../../secrets/gate";
import { checkOutputForPrompt } from "./check-output";
import {
  ALL_LINES,
  type Context,
  type ContextBudget,
  type ContextFile,
  type Excerpt,
  firstThatFit,
  type Lookup,
  type Search,
  withAsk,
  withFile,
} from "./context";
import { fileBlock, linesOf, linesWhere } from "./file-block";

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
  file: (path: string) => Pick<ContextFile, "sha256" | "text" | "secrets"> | { reason: string };
  search: (query: string, glob?: string) => Promise<Result<Matches>>;
  /** The last check's output. */
  logs: () => string | null;
  environment: () => Promise<string>;
  // The rest need a real workspace.
  /** The listing of all below a folder, within `room` characters; null if the path is no folder that may be listed. */
  folder?: (path: string, room: number) => Promise<string | null>;
  diff?: (room: number) => string;
  /** Runs the user's check. Gives how it ended and its output, or why it was not run. */
  check?: () => Promise<string>;
  /** Requests for the lines that the stack frames of an output name. */
  frames?: (output: string) => Promise<ContextRequest[]>;
  /** The conventions that hold for these files. */
  conventions?: (paths: string[]) => ContextFile[];
}

type Read = ContextFile | { reason: string };
type Request<Type> = Extract<ContextRequest, { type: Type }>;

const MAX_REQUESTS_A_ROUND = 100;
const MAX_SEARCHES_A_ROUND = 16;
const MAX_NAME_CHARS = 300;
const TOO_MANY = {
  path: "further requests",
  reason: `at most ${MAX_REQUESTS_A_ROUND} are answered at a time, and ${MAX_SEARCHES_A_ROUND} of them may be searches`,
};

/** From the most generous down: the lines around each hit, and the hits of one file that are shown. */
const EXTENTS = [
  { around: 3, hits: Number.POSITIVE_INFINITY },
  { around: 1, hits: Number.POSITIVE_INFINITY },
  { around: 0, hits: Number.POSITIVE_INFINITY },
  { around: 0, hits: 10 },
  { around: 0, hits: 1 },
];
/** A longer line is minified code or data, and is left out. */
const MAX_EXCERPT_LINE_CHARS = 500;
const MAX_QUOTED_CHARS = 160;
const MAX_LISTED_LINES = 30;
const MAX_HITS_A_FILE = 2000;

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
  // One run of the check answers a whole round, and an older output would only take its place.
  const check = taken.find(({ type }) => type === "check");
  const queue = taken.filter((request) => request === check || !check || !["check", "logs"].includes(request.type));
  for (const request of queue) {
    switch (request.type) {
      case "read_file": {
        const path = reader.pathOf(request.path).slice(0, MAX_NAME_CHARS);
        lookups.push({ kind: "read", key: path, hit: context.files.some((file) => file.path === path) });
        const read = readThrough(context, path, reader);
        const listing = "reason" in read ? await reader.folder?.(path, room) : null;
        context = listing
          ? withAnswer(context, { kind: "folder", title: path, text: listing })
          : withRequestedFile(context, { ...request, path }, read);
        break;
      }
      case "search": {
        const title = titleOf(request);
        lookups.push({ kind: "search", key: title, hit: context.searches.some((other) => other.title === title) });
        context = results.filter((result) => result.title === title).reduce(withAnswer, context);
        break;
      }
      case "diff": {
        lookups.push({ kind: "diff", key: "", hit: false });
        const text = reader.diff?.(room) ?? "Git can't be asked here.";
        context = withAnswer(context, { kind: "diff", title: "status, and the disk against the last commit", text });
        break;
      }
      case "check":
      case "logs": {
        const output = request.type === "logs" ? lastLines(reader.logs(), request.last_n) : await reader.check?.();
        const logs = checkOutputForPrompt(output ?? "No check can be run here.");
        lookups.push({ kind: request.type, key: "check", hit: request.type === "logs" && logs === context.logs });
        context = withAsk({ ...context, logs }, { type: "logs" });
        // The loop reaches these too.
        queue.push(...((await reader.frames?.(logs)) ?? []));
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
  const read = context.files.filter((file) => !held.files.some(({ path }) => path === file.path));
  const conventions = reader.conventions?.(read.map(({ path }) => path)) ?? [];
  return { context: conventions.reduce(withFile, context), lookups };
}

function withAnswer(context: Context, answer: Search): Context {
  const others = context.searches.filter(({ title }) => title !== answer.title);
  return withAsk({ ...context, searches: [...others, answer] }, { type: "search", title: answer.title });
}

function lastLines(output: string | null, count?: number): string {
  const lines = (output ?? "No check has been run yet.").trimEnd().split("\n");
  const cut = lines.length - Math.max(1, count ?? lines.length);
  return (cut > 0 ? [`[… ${cut} earlier lines of the output left out …]`, ...lines.slice(cut)] : lines).join("\n");
}

function withRequestedFile(held: Context, { path, start_line, end_line }: Request<"read_file">, read: Read): Context {
  const isRanged = start_line !== undefined || end_line !== undefined;
  const range = isRanged ? { start: start_line ?? 1, end: end_line ?? ALL_LINES.end } : null;
  const withheld = held.withheld.filter((other) => other.path !== path);
  const context = withAsk({ ...held, withheld }, { type: "file", path, range });
  if ("reason" in read) return { ...context, withheld: [...withheld, { path, reason: read.reason }] };
  return withFile(context, { ...read, ranges: [range ?? ALL_LINES] });
}

/** A file that is held is shown as it was read then, so that a prompt never has two versions of it. */
function readThrough(context: Context, path: string, reader: Reader): Read {
  const read = context.files.find((file) => file.path === path) ?? reader.file(path);
  if ("reason" in read) return read;
  const { sha256, text, secrets } = read;
  return { path, sha256, text, secrets, origin: "requested", ranges: [] };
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
  return { title, text: [text || "No matches.", ...found.value.remarks].join("\n"), excerpts };
}

/** Lists where a text stands in some files, and shows those places with each file's hash, within `room` characters. */
function searchAnswer(query: string, files: ContextFile[], room: number): Omit<Search, "title"> {
  const needle = query.replaceAll("\r\n", "\n");
  const found = files.map((file) => ({ file, ranges: hitsIn(file, needle) })).filter(({ ranges }) => ranges.length > 0);
  const text = found.map(({ file, ranges }) => listingOf(file, ranges, needle)).join("\n");
  let fitting: Excerpt[] = [];
  for (const { around, hits } of EXTENTS) {
    const excerpts = found.map(({ file, ranges }) => excerptOf(file, ranges.slice(0, hits), around));
    fitting = firstThatFit(excerpts, room - text.length, (excerpt) => excerpt.text.length);
    if (fitting.length === found.length) break;
  }
  const rest = found.length - fitting.length;
  return { text: rest > 0 ? `${text}\n[… no lines are shown of the last ${rest} files …]` : text, excerpts: fitting };
}

function hitsIn(file: ContextFile, needle: string): LineRange[] {
  const lines = linesOf(file);
  const height = needle.split("\n").length;
  const hits: LineRange[] = [];
  for (let index = 0; index < lines.length && hits.length < MAX_HITS_A_FILE; index += 1) {
    const window = height === 1 ? lines[index] : lines.slice(index, index + height).join("\n");
    if (window?.includes(needle) && !whyLeftOut(window)) hits.push({ start: index + 1, end: index + height });
  }
  return hits;
}

function listingOf(file: ContextFile, ranges: LineRange[], needle: string): string {
  const [first = 1, ...others] = ranges.map(({ start }) => start);
  const line = linesOf(file)[first - 1] ?? "";
  const from = line.length > MAX_QUOTED_CHARS ? Math.max(0, line.indexOf(needle) - MAX_QUOTED_CHARS / 4) : 0;
  const quoted = `${file.path}:${first}: ${line.slice(from, from + MAX_QUOTED_CHARS).toWellFormed()}`;
  if (others.length === 0) return quoted;
  const more = others.length > MAX_LISTED_LINES ? ", and more" : "";
  return `${quoted}\n  also at line ${others.slice(0, MAX_LISTED_LINES).join(", ")}${more}`;
}

function excerptOf(file: ContextFile, hits: LineRange[], around: number): Excerpt {
  const wide = hits.map(({ start, end }) => ({ start: start - around, end: end + around }));
  const short = linesWhere(file, wide, (line) => line.length <= MAX_EXCERPT_LINE_CHARS);
  const { text, shown, total_lines, secret_lines } = fileBlock(file, short);
  const { path, sha256 } = file;
  return { path, sha256, text, shown, total_lines, ...(secret_lines.length > 0 && { secret_lines }) };
}
