// A stored format has a chain of upgrades, whose length gives its number. The first leads from format 1 to 2.

import { type Result, refuse, succeed } from "../protocol/result";
import { quietly } from "./system-error";

type Content = Record<string, unknown>;

/** Turns a file's content into that of the next format. The content is not checked yet, so this may throw. */
export type Upgrade = (content: Content) => Content;

type FormatAfter<Chain extends readonly Upgrade[]> = [...Chain, unknown]["length"];

/** The number that is written today. For a chain that is `as const`, its type is that very number. */
export function formatAfter<Chain extends readonly Upgrade[]>(upgrades: Chain): FormatAfter<Chain> {
  return (upgrades.length + 1) as FormatAfter<Chain>;
}

/** Takes content of a known format through the upgrades that it lacks. Null if one of them can't make sense of it. */
export function upgradeFrom(format: number, content: Content, upgrades: readonly Upgrade[]): Content | null {
  return quietly(() => upgrades.slice(format - 1).reduce((older, upgrade) => upgrade(older), content)) ?? null;
}

/**
 * Upgrades a document by its `format`, which is 1 where it is missing. A refusal calls it `what`. One of today's
 * format comes back as it is, and so does one whose `format` is no format's number, for its schema to judge.
 */
export function upgradeDocument(document: Content, upgrades: readonly Upgrade[], what: string): Result<Content> {
  const { format = 1 } = document;
  const current = formatAfter(upgrades);
  if (format === current || typeof format !== "number") return succeed(document);
  if (format > current) {
    const formats = `format ${format}, and this release reads format ${current}`;
    return refuse("ERR_NEWER_FORMAT", `${what} has ${formats}. Upgrade papayu-web.`);
  }
  if (!Number.isInteger(format) || format < 1) return succeed(document);
  const upgraded = upgradeFrom(format, document, upgrades);
  return upgraded ? succeed({ ...upgraded, format: current }) : refuse("ERR_UNREADABLE", `${what} is malformed.`);
}
