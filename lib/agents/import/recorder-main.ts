// The thread in which one long import judges and stores its edits, while the main one reads on.
import type { Settings } from "../../settings/settings";
import { serveTasks } from "../../system/thread";
import type { Workspace } from "../../workspace/workspace";
import { EditRecorder, type RecorderTask } from "./record-edits";

let recorder: EditRecorder | undefined;

export const RECORDER_TASKS = {
  take: (workspace: Workspace, settings: Settings, task: RecorderTask) => {
    recorder ??= new EditRecorder(workspace, settings);
    return recorder.take(task);
  },
};

serveTasks(RECORDER_TASKS);
