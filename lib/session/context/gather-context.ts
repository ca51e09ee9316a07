import { askFinder } from "../../find/file-finder";
import type { Files } from "../../find/finder-main";
import type { Mention } from "../../find/mentions";
import type { SurveyOptions } from "../../find/survey";
import type { ContextRequest } from "../../protocol/reply";
import { memoryText, readMemory } from "../../research/memory";
import { chooseNotes } from "../../research/notes";
import { type Context, emptyContext, type Lookup, withFile } from "../../run/context/context";
import type { Host } from "../../runner/host";
import type { Settings } from "../../settings/settings";
import { generatedTest } from "../../workspace/read/generated-files";
import type { ContextWishes, WantedFile } from "../store/session";
import { conventionsFor, readForPrompt, withWishedFile } from "./read-for-prompt";

const LINES_AROUND_A_FRAME = 30;
/** Python prints the innermost frame last, and most other languages first. */
const FRAMES_AT_AN_END = 4;
const PICKS_AT_HAND = 3;
const MAX_NAMED_FILES = 40;
/** Found files are guesses, so most of the budget is kept for what the model then asks for. */
const FOUND_SHARE = 0.35;
/** A larger budget should not make every first prompt dearer. */
const MAX_CHARS_A_FOUND_FILE = 2100;

const ALL_IGNORED = {
  path: "the workspace's files",
  reason: "a repository above this folder ignores all of it. Name the files, or run `git init` here",
};

export interface Gathered {
  context: Context;
  lookups: Lookup[];
}

/** Reads what a new request needs: the map, the conventions, the files that it names or is about, memory and notes. */
export async function gatherContext(host: Host, wishes: ContextWishes, signal?: AbortSignal): Promise<Gathered> {
  const { workspace, settings } = host;
  const surveying = askFinder(host, "survey", [surveyOptionsOf(settings, wishes)], signal);
  // These are read while the other thread looks through the files. That has git's rules ready for the picks, too.
  const isIgnored = generatedTest(workspace)(".", true);
  const memory = readMemory(workspace);
  const notes = chooseNotes(workspace, settings, wishes.goal);
  const surveyed = await surveying;
  const { named: mentions = [], found = [], map = null } = surveyed.ok ? surveyed.value : {};

  let context: Context = {
    ...emptyContext(),
    map,
    memory: memory.ok ? memoryText(memory.value) : "",
    notes: notes.ok ? notes.value : [],
    research: wishes.research,
    withheld: [
      ...(surveyed.ok ? [] : [{ path: "the workspace's files", reason: surveyed.message }]),
      ...(map?.total === 0 && isIgnored ? [ALL_IGNORED] : []),
      ...(memory.ok ? [] : [{ path: "project memory", reason: memory.message }]),
      ...(notes.ok ? [] : [{ path: "notes", reason: notes.message }]),
    ],
  };

  const picked = wishes.picks.map((path): WantedFile => ({ path, origin: "named", ranges: [] }));
  // A file that the user surely chose is sent with its secrets.
  const chosen = new Set([...wishes.picks, ...mentions.flatMap(({ path, isChosen }) => (isChosen ? path : []))]);
  for (const wanted of [...picked, ...filesOfMentions(mentions, "named")]) {
    context = withWishedFile(host, context, chosen.has(wanted.path) ? { ...wanted, secrets: "sent" } : wanted);
  }

  // "Make it 7 instead" is about the same files as before, and they keep their share of the budget.
  const carried = wishes.earlier.map((file): WantedFile => {
    const wasNamed = file.origin === "named" || file.origin === "failed";
    return { ...file, origin: wasNamed && picked.length + mentions.length === 0 ? "named" : "earlier" };
  });
  context = withReadable(host, context, carried);
  const held = context.files.map(({ path }) => path);
  const guessed = found.map((file): WantedFile => ({ ...file, origin: "found", ranges: [] }));
  context = withReadable(host, context, guessed);
  // A pick is a guess, so its folder's conventions count only where no file was chosen.
  const atHand = held.length > 0 ? held : found.slice(0, PICKS_AT_HAND).map(({ path }) => path);
  context = conventionsFor(host, [".", ...atHand]).reduce(withFile, context);
  return { context, lookups: context.files.map(({ path }) => ({ kind: "read", key: path, hit: false })) };
}

function surveyOptionsOf(settings: Settings, { goal, picks, dropped = [], earlier }: ContextWishes): SurveyOptions {
  const max_files = settings.context_auto_files;
  return {
    request: goal,
    added: picks,
    passed_over: [...dropped, ...earlier.map(({ path }) => path)],
    max_files,
    max_chars: Math.min(settings.context_max_total_chars * FOUND_SHARE, (max_files + 2) * MAX_CHARS_A_FOUND_FILE),
    max_file_chars: settings.context_max_file_chars,
  };
}

/** APPLY works from its PLAN's context as it was then, and gets the files that the plan names. */
export async function contextForPlan(
  source: Files,
  planned: Context,
  plan: { summary: string; reread: string[]; dropped: string[] },
): Promise<Gathered> {
  const mentions = await askFinder(source, "mentions", [plan.summary]);
  const wishes = filesOfMentions(mentions.ok ? mentions.value : [], "planned").filter(
    ({ path }) => !plan.dropped.includes(path),
  );
  const files = planned.files.filter(({ path, origin }) => origin !== "found" || !plan.dropped.includes(path));
  let context = { ...planned, files };
  for (const wanted of wishes) {
    const held = context.files.find(({ path }) => path === wanted.path);
    context = held
      ? withFile(context, { ...held, ...wanted, passages: undefined })
      : withWishedFile(source, context, wanted);
  }
  const named = wishes.map(({ path }) => path);
  context = conventionsFor(source, named).reduce(withFile, context);
  const isHit = (path: string): boolean =>
    planned.files.some((file) => file.path === path) && !plan.reread.includes(path);
  return { context, lookups: context.files.map(({ path }) => ({ kind: "read", key: path, hit: isHit(path) })) };
}

/** The lines around the frames of a stack trace, or the errors of a compiler, as a model would ask for them. */
export async function framesIn(files: Files, message: string): Promise<ContextRequest[]> {
  const mentions = await askFinder(files, "mentions", [message]);
  const placed = mentions.ok ? mentions.value.filter(({ line, isNamed }) => isNamed && line !== null) : [];
  const frames = [...new Map(placed.map((frame) => [`${frame.path}:${frame.line}`, frame])).values()];
  const ends = frames.filter((_, at) => at < FRAMES_AT_AN_END || at >= frames.length - FRAMES_AT_AN_END);
  return filesOfMentions(ends, "requested").flatMap(({ path, ranges }) =>
    ranges.map(({ start, end }) => ({ type: "read_file", path, start_line: start, end_line: end })),
  );
}

function filesOfMentions(mentions: Mention[], origin: WantedFile["origin"]): WantedFile[] {
  const named = mentions.filter(({ isNamed }) => isNamed);
  return [...new Set(named.map(({ path }) => path))].slice(0, MAX_NAMED_FILES).map((path) => {
    const lines = new Set(named.flatMap((mention) => (mention.path === path && mention.line) || []));
    const ranges = [...lines].map((line) => ({
      start: Math.max(1, line - LINES_AROUND_A_FRAME),
      end: line + LINES_AROUND_A_FRAME,
    }));
    return { path, origin, ranges };
  });
}

/** Nobody asked for these by name, so one that can't be sent is left out without a word. */
function withReadable(files: Files, context: Context, wishes: WantedFile[]): Context {
  return wishes.reduce((sofar, wanted) => {
    const read = readForPrompt(files, wanted);
    return "text" in read ? withFile(sofar, read) : sofar;
  }, context);
}
