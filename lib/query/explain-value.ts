import { DAMAGE_KINDS } from "../engine/damage";
import { CAUSES } from "../engine/diagnosis/causes";
import { ORIGINS } from "../engine/origin/origins";
import { explainCode } from "../protocol/error-codes";
import { type QueryKey, RESOLUTIONS } from "./keys";

const MEANINGS: Partial<Record<QueryKey, Record<string, string>>> = {
  cause: CAUSES,
  origin: ORIGINS,
  damage: DAMAGE_KINDS,
  resolution: RESOLUTIONS,
};

/** What a key's value means, for a tooltip. One that needs no explaining stands for itself, since it may be cut short. */
export function explainValue(key: QueryKey, value: string): string {
  if (key === "code") return explainCode(value)?.meaning ?? value;
  return new Map(Object.entries(MEANINGS[key] ?? {})).get(value) ?? value;
}
