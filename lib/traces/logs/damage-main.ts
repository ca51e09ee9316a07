// The thread that parses files ahead of an import. See damage-ahead.ts.
import { parentPort } from "node:worker_threads";
import { findDamage } from "../../damage/find-damage";
import type { DamageFinder } from "../../engine/damage";

parentPort?.on("message", (questions: Parameters<DamageFinder>[]) => {
  parentPort?.postMessage(questions.map((question) => findDamage(...question)));
});
