import type { LineRange } from "../../engine/failure";

/** Why a file is in the context, most pressing first. */
const ORIGINS = [
  /** A reply failed on it, so the model needs it as it is now. */
  "failed",
  "named",
  /** The workspace's AGENTS.md. */
  "instructions",
  /** The model asked for it. */
  "requested",
  /** An earlier request of the session named it. */
  "earlier",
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
}

/** Everything gathered for a run's prompts, before the budget is applied. */
export interface Context {
  map: { paths: string[]; truncated: boolean } | null;
  files: ContextFile[];
  /** Files that were named or requested, but may not be sent. */
  withheld: { path: string; reason: string }[];
  searches: { title: string; text: string }[];
  logs: string | null;
  environment: string | null;
  memory: string;
  notes: { id: string; text: string }[];
  research: { trace_id: string; text: string } | null;
}

/** One thing that was looked up for a context. A hit was already held, and so was not read again. */
export interface Lookup {
  kind: "read" | "search" | "logs" | "env";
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

export function byUrgency(first: ContextFile, second: ContextFile): number {
  return ORIGINS.indexOf(first.origin) - ORIGINS.indexOf(second.origin);
}

/** Adds a file, or renews one that is held: it keeps the more pressing origin, and the ranges of both. */
export function withFile(context: Context, file: ContextFile): Context {
  const held = context.files.find(({ path }) => path === file.path);
  if (!held) return { ...context, files: [...context.files, file] };
  const origin = byUrgency(held, file) < 0 ? held.origin : file.origin;
  const renewed = { ...file, origin, ranges: [...file.ranges, ...held.ranges] };
  return { ...context, files: context.files.map((other) => (other === held ? renewed : other)) };
}
