import { useEffect, useState } from "react";
import { type CompletionSpot, fixedSuggestions, type Suggestion } from "@/lib/query/complete-query";

const TYPING_PAUSE_MS = 80;

/** What can be typed at a spot. Keys are known here; values and their counts come from the index. */
export function useSuggestions(spot: CompletionSpot | null): Suggestion[] {
  const search = spot?.key ? new URLSearchParams({ key: spot.key, typed: spot.typed }).toString() : null;
  const [found, setFound] = useState<{ search: string; suggestions: Suggestion[] } | null>(null);

  useEffect(() => {
    if (search === null) return;
    let isCurrent = true;
    const timer = setTimeout(async () => {
      const response = await fetch(`/api/traces/suggest?${search}`).catch(() => null);
      const suggestions: Suggestion[] | null = response?.ok ? await response.json() : null;
      if (isCurrent && suggestions) setFound({ search, suggestions });
    }, TYPING_PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [search]);

  if (!spot) return [];
  return found?.search === search ? found.suggestions : fixedSuggestions(spot);
}
