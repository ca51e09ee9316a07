// What runs in the thread of lib/runner/large-runs.ts, which sessions also use to store a large step and to show its files.
import type { FileChange } from "../engine/change";
import { rememberPreviewedFiles } from "../run/preview";
import { RUN_TASKS } from "../runner/run-tasks";
import { serveTasks } from "../system/thread";
import type { RunStep } from "./store/session";
import { writeStep } from "./store/session-store";
import { fileJsonOf } from "./view/step-details";

export const STEP_TASKS = {
  writeStep,
  fileJsonOf(step: RunStep, files: FileChange[], path: string): ReturnType<typeof fileJsonOf> {
    rememberPreviewedFiles(step.run.state, files);
    return fileJsonOf(step, path);
  },
};

serveTasks({ ...RUN_TASKS, ...STEP_TASKS });
