import { explainDamage } from "../engine/damage";
import { explainCause } from "../engine/diagnosis/causes";
import { explainOrigin } from "../engine/origin/origins";
import { explainCode } from "../protocol/error-codes";
import { type QueryKey, RESOLUTIONS, type Resolution } from "./keys";

const EXPLAINERS: Partial<Record<QueryKey, (value: string) => string | null | undefined>> = {
  code: (code) => explainCode(code)?.meaning,
  cause: explainCause,
  origin: explainOrigin,
  damage: explainDamage,
  resolution: (value) => RESOLUTIONS[value as Resolution],
};

/** What a key's value means, for a tooltip. One that needs no explaining stands for itself, since it may be cut short. */
export function explainValue(key: QueryKey, value: string): string {
  return EXPLAINERS[key]?.(value) ?? value;
}
