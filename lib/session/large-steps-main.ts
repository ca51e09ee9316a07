// What runs in the thread of lib/runner/large-runs.ts, which sessions also use to store a large step and to show its files.
import { RUN_TASKS } from "../runner/run-tasks";
import { serveTasks } from "../system/thread";
import { writeStep } from "./store/session-store";
import { fileJsonOf } from "./view/step-details";

export const STEP_TASKS = { writeStep, fileJsonOf };

serveTasks({ ...RUN_TASKS, ...STEP_TASKS });
