// What runs in the thread of lib/runner/large-runs.ts.
import { RUN_TASKS } from "../runner/large-runs";
import { serveTasks } from "../system/thread";
import { STEP_TASKS } from "./large-steps";

serveTasks({ ...RUN_TASKS, ...STEP_TASKS });
