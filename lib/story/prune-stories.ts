import path from "node:path";
import { type Result, succeed } from "../protocol/result";
import { namesIn } from "../system/list-folder";
import { type Amount, forEachYielding } from "../traces/disk-use";
import { traceIdOfFile } from "../traces/read-trace";
import { dataSubfolder, removeDataFile } from "../workspace/data-files";
import { statsAt } from "../workspace/read/stamp";
import type { Workspace } from "../workspace/workspace";
import { readStory, storyFile, writeStory } from "./story-file";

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
    last =
      events.length === 0
        ? removeDataFile(workspace, storyFile(id))
        : writeStory(workspace, { ...story.value, events });
  });
  return last.ok ? succeed(amount) : last;
}
