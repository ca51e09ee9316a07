import type { Episode } from "../../story/episode";
import { readStory, storyIdOf } from "../../story/story-file";
import { sequelsOf, tellStory, troubleOf } from "../../story/tell-story";
import { dataSubfolder } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import { toSqlText } from "../facts";
import { type Batch, NewRows } from "./new-rows";
import { statFile } from "./stat-files";

/** The sessions that these files are the stories of. One that can't be read is of none. */
export function sessionsOfStories(ws: Workspace, storyIds: string[]): string[] {
  return storyIds.flatMap((id) => {
    const story = readStory(ws, id);
    return story.ok && toSqlText(story.value.session_id) === story.value.session_id ? story.value.session_id : [];
  });
}

/** Tells each session's story again, from the JSON of the episodes that the index has of its traces. */
export function tellSessions(ws: Workspace, sessions: [id: string, episodes: string][]): Batch {
  const folder = dataSubfolder(ws, "stories");
  const rows = new NewRows();
  for (const [id, episodes] of sessions) {
    // The stamp is from before the read, so a story that changes in between is read again after the next scan.
    const stamp = folder === null ? null : statFile(folder, storyIdOf(id)).stamp;
    const story = stamp === null ? null : readStory(ws, storyIdOf(id));
    const told = tellStory(ws, id, JSON.parse(episodes) as Episode[], story?.ok ? story.value : null);
    if (!told) continue;
    const { summary } = told;
    const sequels = [...sequelsOf(told)];
    rows.add("sessions", {
      session_id: id,
      story_stamp: stamp,
      updated_at: Date.parse(summary.updated_at),
      trouble: troubleOf(summary),
      summary,
      sequels: sequels.length > 0 ? sequels : null,
    });
  }
  return rows.batchFor(sessions.map(([id]) => id));
}
