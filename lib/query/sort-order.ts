import { type Result, refuse, succeed } from "../protocol/result";

/** What a list can be sorted by, each with the direction that it has unless another is given. */
const DIRECTIONS = { time: "desc", outcome: "asc", model: "asc", tokens: "desc" } as const;

export type SortKey = keyof typeof DIRECTIONS;

export interface SortOrder {
  key: SortKey;
  direction: "asc" | "desc";
}

export const NEWEST_FIRST: SortOrder = { key: "time", direction: "desc" };

/** Reads `tokens` or `tokens:asc`. With no text, the newest come first. */
export function parseSortOrder(text: string | undefined): Result<SortOrder> {
  const [, name, direction] = /^(\w+)(?::(asc|desc))?$/.exec(text || "time") ?? [];
  const keys = Object.keys(DIRECTIONS) as SortKey[];
  const key = keys.find((each) => each === name);
  if (!key)
    return refuse("ERR_BAD_INPUT", `Sort by one of ${keys.join(", ")}, with :asc or :desc after it if you like.`);
  return succeed({ key, direction: direction === "asc" || direction === "desc" ? direction : DIRECTIONS[key] });
}

/** The text of the order after a click on a column's heading. */
export function sortAfterClick(present: SortOrder, key: SortKey): string {
  if (present.key === key && present.direction === DIRECTIONS[key]) {
    return `${key}:${present.direction === "asc" ? "desc" : "asc"}`;
  }
  return key;
}
