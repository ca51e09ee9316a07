/** Readers for JSON whose shape nobody promised: a value of the wrong type reads as absent. */

export type JsonObject = Record<string, unknown>;

export function objectIn(value: unknown): JsonObject | null {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as JsonObject) : null;
}

export function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** An empty text reads as absent too. */
export function textIn(value: unknown): string | null {
  return typeof value === "string" && value !== "" ? value : null;
}

export function textsIn(value: unknown): string[] {
  return listIn(value).flatMap((item) => textIn(item) ?? []);
}

export function numberIn(value: unknown): number | null {
  return typeof value === "number" && Number.isFinite(value) ? value : null;
}

/** The actions of a trace's `validated_json`, in any of the three places where a reply may keep them. */
export function actionsIn(reply: unknown): JsonObject[] {
  const fields = objectIn(reply);
  const actions = fields ? (fields.actions ?? objectIn(fields.proposed_changes)?.actions) : reply;
  return listIn(actions).map((action) => objectIn(action) ?? {});
}

/** Whether objects and arrays lie more than `depth` levels deep. Never recurses further than that. */
export function nestsDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (depth === 0) return true;
  const isTooDeep = (child: unknown): boolean => typeof child === "object" && nestsDeeperThan(child, depth - 1);
  if (Array.isArray(value)) return value.some(isTooDeep);
  for (const key in value) if (isTooDeep((value as JsonObject)[key])) return true;
  return false;
}
