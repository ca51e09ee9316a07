// The thread that parses files ahead of an import. See damage-ahead.ts.
import { findDamage } from "../../damage/find-damage";
import type { DamageFinder } from "../../engine/damage";
import { serveTasks } from "../../system/thread";

export const DAMAGE_TASKS = {
  findEach: (questions: Parameters<DamageFinder>[]) => questions.map((question) => findDamage(...question)),
};

serveTasks(DAMAGE_TASKS);
