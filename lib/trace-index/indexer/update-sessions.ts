import { setImmediate } from "node:timers/promises";
import type { Episode } from "../../story/episode";
import { readStory, storyIdOf } from "../../story/story-file";
import { sequelsOf, tellStory, troubleOf } from "../../story/tell-story";
import type { Workspace } from "../../workspace/workspace";
import { toSqlText } from "../facts";
import type { IndexWriter, SessionUpdate } from "./index-writer";
import { statStories } from "./scan-folder";

const SESSIONS_A_BATCH = 500;

/** The sessions that these files are the stories of. One that can't be read is of none. */
export function sessionsOfStories(ws: Workspace, storyIds: string[]): string[] {
  return storyIds.flatMap((id) => {
    const story = readStory(ws, id);
    return story.ok && toSqlText(story.value.session_id) === story.value.session_id ? story.value.session_id : [];
  });
}

/** Tells each stale session's story again, from what the index has of its traces. */
export async function updateSessions(ws: Workspace, writer: IndexWriter): Promise<void> {
  // Each stamp is from before the read, so a story that changes in between is read again after the next scan.
  const stamps = new Map(statStories(ws).map(({ id, stamp }) => [id, stamp]));
  const updateOf = ([id, episodes]: [string, Episode[]]): SessionUpdate => {
    const story_stamp = stamps.size === 0 ? null : (stamps.get(storyIdOf(id)) ?? null);
    const story = story_stamp === null ? null : readStory(ws, storyIdOf(id));
    const told = tellStory(ws, id, episodes, story?.ok ? story.value : null);
    if (!told) return { id, row: null, sequels: new Map() };
    return {
      id,
      row: { summary: told.summary, trouble: troubleOf(told.summary), story_stamp },
      sequels: sequelsOf(told),
    };
  };

  for (let ids = writer.staleSessions(SESSIONS_A_BATCH); ids.length > 0; ids = writer.staleSessions(SESSIONS_A_BATCH)) {
    const sessions = new Map(ids.map((id): [string, Episode[]] => [id, []]));
    for (const [id, episode] of writer.episodesOf(ids)) sessions.get(id)?.push(episode);
    writer.writeSessions([...sessions].map(updateOf));
    await setImmediate();
  }
}
