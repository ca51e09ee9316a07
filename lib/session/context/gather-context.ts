import { memoryText, readMemory } from "../../research/memory";
import { chooseNotes } from "../../research/notes";
import { type Context, type ContextFile, emptyContext, type Lookup, withFile } from "../../run/context/context";
import type { Host } from "../../runner/host";
import { listFiles } from "../../workspace/read/list-files";
import { filesNamedIn } from "./named-files";
import { type FileWish, readForPrompt, withWishedFile } from "./read-for-prompt";

const MAX_LISTED_FILES = 20_000;
/** More than a prompt's map can show. */
const MAX_MAP_FILES = 600;

export interface Gathered {
  context: Context;
  lookups: Lookup[];
}

export interface ContextWishes {
  goal: string;
  picks: string[];
  /** The files that the session's last run held. */
  earlier: Pick<ContextFile, "path" | "origin" | "ranges">[];
  research: Context["research"];
}

/** Reads what a new request needs: the map, AGENTS.md, the files that it names, memory and notes. */
export function gatherContext({ workspace, settings }: Host, wishes: ContextWishes): Gathered {
  const listed = listFiles(workspace, MAX_LISTED_FILES);
  const depthOf = (path: string): number => path.split("/").length;
  const paths = listed.paths.toSorted((first, second) => depthOf(first) - depthOf(second)).slice(0, MAX_MAP_FILES);
  const memory = readMemory(workspace);
  const notes = chooseNotes(workspace, settings, wishes.goal);

  let context: Context = {
    ...emptyContext(),
    map: { paths, truncated: listed.truncated || paths.length < listed.paths.length },
    memory: memory.ok ? memoryText(memory.value) : "",
    notes: notes.ok ? notes.value : [],
    research: wishes.research,
    withheld: [
      ...(memory.ok ? [] : [{ path: "project memory", reason: memory.message }]),
      ...(notes.ok ? [] : [{ path: "notes", reason: notes.message }]),
    ],
  };

  const picked = wishes.picks.map((path): FileWish => ({ path, origin: "named", ranges: [] }));
  const named = [...picked, ...filesNamedIn(workspace, wishes.goal, listed.paths)];
  for (const wish of named) context = withWishedFile(workspace, context, wish);

  // "Make it 7 instead" is about the same files as before, and they keep their share of the budget.
  const carried = wishes.earlier.map((file): FileWish => {
    const wasNamed = file.origin === "named" || file.origin === "failed";
    return { ...file, origin: wasNamed && named.length === 0 ? "named" : "earlier" };
  });
  for (const wish of [{ path: "AGENTS.md", origin: "instructions", ranges: [] } satisfies FileWish, ...carried]) {
    const read = readForPrompt(workspace, wish);
    if ("text" in read) context = withFile(context, read);
  }
  return { context, lookups: context.files.map(({ path }) => ({ kind: "read", key: path, hit: false })) };
}

/** APPLY works from its PLAN's context, as it was then. */
export function reuseContext(context: Context, reread: string[]): Gathered {
  return {
    context,
    lookups: context.files.map(({ path }) => ({ kind: "read", key: path, hit: !reread.includes(path) })),
  };
}
