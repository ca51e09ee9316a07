// What an agent's log says of a session besides its edits, which are traces: one file in `.papa-yu/stories`.
import path from "node:path";
import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { namesIn } from "../system/list-folder";
import { formatAfter, type Upgrade, upgradeDocument } from "../system/upgrades";
import { type Amount, forEachYielding } from "../traces/disk-use";
import { parseObject } from "../traces/loose-json";
import { traceIdOfFile } from "../traces/read-trace";
import { dataSubfolder, readDataFile, removeDataFile, writeDataFile } from "../workspace/data-files";
import { statsAt } from "../workspace/read/stamp";
import type { Workspace } from "../workspace/workspace";
import { CHECK_KINDS } from "./checks";

const UPGRADES = [] as const satisfies Upgrade[];
const FORMAT = formatAfter(UPGRADES);
const MAX_STORY_BYTES = 256 * 1024 * 1024;

/** Milliseconds since 1970. */
const at = z.number().min(0).max(Date.UTC(9000, 0));

const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("request"), id: z.string(), at, text: z.string() }),
  /** Its id is its trace's. It is here only to fix the edit's place among the others. */
  z.object({ type: z.literal("edit"), id: z.string(), at }),
  z.object({
    type: z.literal("command"),
    id: z.string(),
    at,
    command: z.string(),
    /** Null for a command that only writes files. `identity` is a hash, alike for each run of one check. */
    check: z.object({ kind: z.enum(CHECK_KINDS), identity: z.string() }).nullable(),
    result: z.enum(["passed", "failed"]).nullable(),
    output: z.string(),
    writes: z.array(z.string()),
    /** The files of earlier edits that it removed, moved away or took back from git. */
    resets: z.array(z.string()).optional(),
  }),
]);

const storySchema = z.object({
  session_id: z.string(),
  source: z.string(),
  /** All the tokens of each log of the session: its own, and one for each subagent. */
  tokens: z.array(z.object({ thread: z.string(), total: z.number(), cached: z.number() })),
  events: z.array(event),
});

export type Story = z.infer<typeof storySchema>;
export type StoryEvent = z.infer<typeof event>;

/** The name of a session's file, without its extension. A session's id may be any text. */
export function storyIdOf(sessionId: string): string {
  return sha256(sessionId).slice(0, 32);
}

export function storyFile(storyId: string): string {
  return `stories/${storyId}.json`;
}

export function readStory(workspace: Workspace, storyId: string): Result<Story> {
  const bytes = readDataFile(workspace, storyFile(storyId), MAX_STORY_BYTES);
  if (!bytes.ok) return bytes;
  const name = `.papa-yu/${storyFile(storyId)}`;
  const upgraded = upgradeDocument(parseObject(new TextDecoder().decode(bytes.value)) ?? {}, UPGRADES, name);
  if (!upgraded.ok) return upgraded;
  const { data: story } = storySchema.safeParse(upgraded.value);
  if (story && storyIdOf(story.session_id) === storyId) return succeed(story);
  return refuse("ERR_UNREADABLE", `${name} is malformed. Import the session's log again.`);
}

export function writeStory(workspace: Workspace, story: Story): Result<void> {
  const text = `${JSON.stringify({ format: FORMAT, ...story })}\n`;
  return writeDataFile(workspace, storyFile(storyIdOf(story.session_id)), text);
}

/**
 * Takes the requests and commands from before a time out of every story, and removes a story with nothing left. Gives
 * the amount of those. A story that can't be read stays.
 */
export async function pruneStories(workspace: Workspace, before: number, isPreview = false): Promise<Result<Amount>> {
  const folder = dataSubfolder(workspace, "stories");
  const ids = (folder ? namesIn(folder) : []).flatMap((name) => traceIdOfFile(name) ?? []);
  const amount = { count: 0, bytes: 0 };
  let last: Result<void> = succeed(undefined);
  await forEachYielding(ids, (id) => {
    const story = readStory(workspace, id);
    if (!last.ok || !story.ok) return;
    const events = story.value.events.filter(({ at }) => at >= before);
    if (events.length === 0) {
      amount.count++;
      amount.bytes += statsAt(path.join(workspace.dataFolder, storyFile(id)))?.size ?? 0;
    }
    if (isPreview || events.length === story.value.events.length) return;
    if (events.length === 0) last = removeDataFile(workspace, storyFile(id));
    else last = writeStory(workspace, { ...story.value, events });
  });
  return last.ok ? succeed(amount) : last;
}
