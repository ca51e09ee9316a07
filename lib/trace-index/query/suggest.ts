import { type Result, succeed } from "../../protocol/result";
import { type CompletionContext, fixedSuggestions, type Suggestion, valueSuggestion } from "../../query/complete-query";
import { foldCase } from "../../query/filter";
import { fixedValuesOf, isTimeKey } from "../../query/keys";
import type { Workspace } from "../../workspace/workspace";
import { type FacetKey, isLookupKey, type LookupKey } from "../facts";
import type { PrismaClient } from "../generated/client";
import { readWithPrisma, searchIndex } from "./read-index";
import { LAST_CHARACTER, type Search } from "./search";

const MAX_SUGGESTIONS = 30;

/** What can be typed at the cursor in the search bar: keys, or the values that the traces have, with their counts. */
export async function suggest(ws: Workspace, context: CompletionContext): Promise<Result<Suggestion[]>> {
  const { key, typed } = context;
  const isUncounted = key === "golden" || key === "reviewed" || key === "note" || key === "id";
  if (key === null || isUncounted || isTimeKey(key)) return succeed(fixedSuggestions(context));
  if (isLookupKey(key) && key !== "session") return readWithPrisma(ws, (prisma) => lookUp(prisma, key, typed));
  return searchIndex(ws, (search) => fromMemory(search, key, typed));
}

function fromMemory(search: Search, key: FacetKey | "session", typed: string): Suggestion[] {
  const found = search.find([], key === "experiment" || key === "variant");
  const counts = key === "session" ? found.sessions() : found.values(key);
  const unmet = (fixedValuesOf(key) ?? []).filter((fixed) => !counts.some(({ value }) => value === fixed));
  const startsSo = (value: string): number => Number(foldCase(value).startsWith(foldCase(typed)));
  // Any part of a value will do, because all codes start alike.
  return [...counts, ...unmet.map((value) => ({ value, count: 0 }))]
    .filter(({ value }) => foldCase(value).includes(foldCase(typed)))
    .sort((a, b) => startsSo(b.value) - startsSo(a.value))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ value, count }) => valueSuggestion(value, count));
}

/** In the index's own order, so that it stops after the first few however many there are. */
async function lookUp(prisma: PrismaClient, key: LookupKey, typed: string): Promise<Suggestion[]> {
  const found = await prisma.traceTerm.groupBy({
    by: ["value"],
    where: { key, value: { gte: foldCase(typed), lte: foldCase(typed) + LAST_CHARACTER }, in_experiment: false },
    _count: true,
    _min: { written: true },
    orderBy: { value: "asc" },
    take: MAX_SUGGESTIONS,
  });
  return found.map(({ value, _min, _count }) => valueSuggestion(_min.written ?? value, _count));
}
