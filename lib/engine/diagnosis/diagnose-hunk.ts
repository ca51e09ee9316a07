import type { PatchHunk } from "../parse-patch";
import type { Budget } from "./budget";
import { type Diagnosis, UNKNOWN } from "./place";

/** Why a hunk has no place. */
export function diagnoseHunk(_view: string, _hunk: PatchHunk, _from: number, _budget: Budget): Diagnosis {
  return UNKNOWN;
}
