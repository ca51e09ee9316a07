import fs from "node:fs";
import { expect, test } from "vitest";
import { scratchHost } from "../session/testing/scratch";
import { writeDataFile } from "../workspace/data-files";
import { StoryRecorder } from "./record-story";
import { readStory, storyFile, storyIdOf } from "./story-file";

const STORED = fs.readFileSync(new URL("fixtures/format-1.json", import.meta.url), "utf8");
const ID = storyIdOf("s0");

test("a story of the first format opens whole, and a log that goes on adds to it", () => {
  const { workspace, settings } = scratchHost();
  const { format: _, ...story } = JSON.parse(STORED);
  writeDataFile(workspace, storyFile(ID), STORED);
  expect(readStory(workspace, ID)).toEqual({ ok: true, value: story });

  const recorder = new StoryRecorder(workspace, settings, { source: story.source, session_id: "s0" });
  const edit = { type: "edit", at: Date.UTC(2030, 0) } as const;
  recorder.add({ ...edit, trace_id: "later" });
  recorder.save();
  expect(readStory(workspace, ID)).toMatchObject({ value: { ...story, events: [...story.events, edit] } });
});

test("a newer story is never written over, and a malformed one is named", () => {
  const { workspace, settings } = scratchHost();
  writeDataFile(workspace, storyFile(ID), '{"format": 2}');
  const recorder = new StoryRecorder(workspace, settings, { source: "codex", session_id: "s0" });
  recorder.add({ type: "edit", at: 0, trace_id: "t" });
  expect(recorder.save()).toMatchObject({ code: "ERR_NEWER_FORMAT" });
  writeDataFile(workspace, storyFile(ID), STORED.slice(0, 50));
  expect(readStory(workspace, ID)).toMatchObject({ code: "ERR_UNREADABLE", message: expect.stringContaining(ID) });
});
