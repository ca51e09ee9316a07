import type { LineRange } from "../../engine/failure";
import { ALL_LINES, covers } from "./line-ranges";

/** Why a file is in the context, most pressing first. */
const ORIGINS = [
  /** A reply failed on it, so the model needs it as it is now. */
  "failed",
  "named",
  /** The project's conventions: an AGENTS.md or CLAUDE.md. */
  "instructions",
  /** The model asked for it. */
  "requested",
  /** The approved plan names it. */
  "planned",
  /** An earlier request of the session named it. */
  "earlier",
  /** It was picked for the request by ranking. */
  "found",
] as const;

export type FileOrigin = (typeof ORIGINS)[number];

export interface ContextFile {
  path: string;
  sha256: string;
  /** The whole file; the budget decides how much of it a prompt shows. */
  text: string;
  origin: FileOrigin;
  /** Lines that someone asked for: the model, a stack trace or a failure. The latest come first. */
  ranges: LineRange[];
  /** For a found file that is too large to go whole: the lines to show, beside its outline. */
  passages?: LineRange[];
  /**
   * `sent`: the user named the file, so all of it goes. `withheld`: in `text`, a note stands for each line that holds a
   * secret, while `sha256` is that of the real file. With neither, those lines are taken out when a prompt is made.
   */
  secrets?: "sent" | "withheld";
}

/** The lines around a search's hits in one file, as a FILE block. The rest of that file is not kept. */
export interface Excerpt {
  path: string;
  sha256: string;
  text: string;
  shown: LineRange[];
  total_lines: number;
  secret_lines?: SecretLines[];
}

/** Lines that were wanted, and left out for a reason such as `it holds a password`. */
export interface SecretLines extends LineRange {
  reason: string;
}

/** The answer to a search, or to another request that is answered with a text. */
export interface Search {
  /** Absent for a search. */
  kind?: "folder" | "diff";
  title: string;
  /** How many matches there are, and where. */
  text: string;
  excerpts?: Excerpt[];
}

/** Something that the next prompt owes the model. With no range, a file is wanted whole. */
export type Ask =
  | { type: "file"; path: string; range: LineRange | null }
  | { type: "search"; title: string }
  | { type: "logs" }
  | { type: "env" };

/** Everything gathered for a run's prompts, before the budget is applied. */
export interface Context {
  /** The paths that matter most come first. `total` counts the workspace's files. */
  map: { paths: string[]; truncated: boolean; symbols?: Record<string, string[]>; total?: number } | null;
  files: ContextFile[];
  /** Files that were named or requested, but may not be sent. */
  withheld: { path: string; reason: string }[];
  searches: Search[];
  logs: string | null;
  environment: string | null;
  memory: string;
  notes: { id: string; text: string }[];
  research: { trace_id: string; text: string } | null;
  /** What has been asked for since the last prompt. */
  asked?: Ask[];
}

export interface ContextBudget {
  max_files: number;
  max_file_chars: number;
  max_total_chars: number;
  max_research_chars: number;
}

/** One thing that was looked up for a context. A hit was already held, and so was not read again. */
export interface Lookup {
  kind: "read" | "search" | "logs" | "env" | "diff" | "check";
  key: string;
  hit: boolean;
}

export function emptyContext(): Context {
  return {
    map: null,
    files: [],
    withheld: [],
    searches: [],
    logs: null,
    environment: null,
    memory: "",
    notes: [],
    research: null,
  };
}

export function isNamed({ origin }: ContextFile): boolean {
  return origin === "named" || origin === "failed";
}

export function isWantedWhole({ ranges }: ContextFile): boolean {
  return ranges.length === 0 || covers(ranges, [ALL_LINES]);
}

export function byUrgency(first: { origin: FileOrigin }, second: { origin: FileOrigin }): number {
  return ORIGINS.indexOf(first.origin) - ORIGINS.indexOf(second.origin);
}

/** Adds a file as the latest, or renews one that is held: it keeps the more pressing origin, and the ranges of both. */
export function withFile(context: Context, file: ContextFile): Context {
  const held = context.files.find(({ path }) => path === file.path);
  if (!held) return { ...context, files: [...context.files, file] };
  const origin = byUrgency(held, file) < 0 ? held.origin : file.origin;
  const older = held.ranges.filter(
    (range) => !file.ranges.some(({ start, end }) => start === range.start && end === range.end),
  );
  const renewed = { ...file, origin, ranges: [...file.ranges, ...older] };
  // The user's choice to send a file outlasts any later read of it.
  if (held.secrets === "sent" && held.sha256 === file.sha256) renewed.text = held.text;
  if (held.secrets === "sent" && (held.sha256 === file.sha256 || !file.secrets)) renewed.secrets = "sent";
  return { ...context, files: [...context.files.filter((other) => other !== held), renewed] };
}

export function withAsk(context: Context, ask: Ask): Context {
  return { ...context, asked: [...(context.asked ?? []), ask] };
}

/** By path, the hash of each file as the context last saw it, whole or in a search. */
export function currentHashes({ files, searches }: Context): Map<string, string> {
  const seen = [...searches.flatMap(({ excerpts = [] }) => excerpts), ...files];
  return new Map(seen.map(({ path, sha256 }) => [path, sha256]));
}
