"use client";

// The controls that edit a page's query.
import { Search, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import {
  type CompletionContext,
  completionContext,
  fixedSuggestions,
  type Suggestion,
} from "@/lib/query/complete-query";
import { type Filter, termOf, withoutKeys } from "@/lib/query/filter";
import { printQuery } from "@/lib/query/print-query";
import { type QueryPath, queryHref } from "../links";
import { Button } from "../ui/button";
import { useFetched } from "../ui/fetched";
import { Input } from "../ui/form";
import { formatCount } from "../ui/format";
import { QueryLink, useGo, useLatestFilter } from "./navigation";
import { useShortcut } from "./use-shortcut";

/** The address's query as text, with completion. Enter puts it back into the address. */
export function SearchBar(props: { page: QueryPath; query: string; isInvalid: boolean }): ReactNode {
  const { page, query, isInvalid } = props;
  const go = useGo();
  const input = useRef<HTMLInputElement>(null);
  const listId = useId();
  const [draft, setDraft] = useState({ of: query, text: query });
  /** Null while the list is closed. */
  const [cursor, setCursor] = useState<number | null>(null);
  const [active, setActive] = useState(-1);
  // A facet, or Back, has changed the address.
  if (draft.of !== query) setDraft({ of: query, text: query });
  const { text } = draft;
  const context = cursor === null ? null : completionContext(text, cursor);
  const suggestions = useSuggestions(context);
  useEffect(keepDoubleClicksInMenus, []);
  useShortcut("/", () => input.current?.focus());

  function edit(newText: string, newCursor: number | null): void {
    setDraft({ of: query, text: newText });
    setCursor(newCursor);
    setActive(-1);
  }

  function submit(newText: string): void {
    edit(newText, null);
    go(queryHref(page, newText.trim()));
  }

  /** A key leaves the list open for its values; a value completes the term, and runs the query. */
  function accept({ insert }: Suggestion): void {
    if (!context) return;
    const completed = text.slice(0, context.start) + insert + text.slice(context.end);
    const after = context.start + insert.length;
    flushSync(() => (context.key === null ? edit(completed, after) : submit(completed)));
    input.current?.setSelectionRange(after, after);
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const chosen = suggestions[active];
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.nativeEvent.isComposing) return;
    if (direction && cursor === null) setCursor(event.currentTarget.selectionStart);
    else if (direction)
      setActive(active < 0 && direction < 0 ? suggestions.length - 1 : (active + direction) % suggestions.length);
    else if (chosen && (event.key === "Enter" || event.key === "Tab")) accept(chosen);
    else if (event.key === "Enter") submit(text);
    else if (event.key === "Escape" && suggestions.length > 0) edit(text, null);
    else if (event.key === "Escape") event.currentTarget.blur();
    else return;
    event.preventDefault();
  }

  const optionOf = (suggestion: Suggestion, index: number): ReactNode => (
    <div
      key={suggestion.insert}
      id={`${listId}-${index}`}
      ref={(option) => void (index === active && option?.scrollIntoView({ block: "nearest" }))}
      role="option"
      tabIndex={-1}
      aria-selected={index === active}
      className="flex h-7 cursor-pointer items-center gap-3 rounded px-2 text-xs hover:bg-subtle aria-selected:bg-accent-soft"
      // A key's values take its place at once, so the second click of a double click would choose one unseen.
      onMouseUp={({ detail }) => detail <= 1 && accept(suggestion)}
    >
      <span className="truncate font-mono">{suggestion.label}</span>
      <span className="ml-auto truncate text-muted tabular-nums">
        {suggestion.count === null ? suggestion.description : formatCount(suggestion.count)}
      </span>
    </div>
  );

  return (
    <search className="relative min-w-0 flex-1 basis-80">
      <Search className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-muted" />
      <Input
        ref={input}
        role="combobox"
        aria-label="Query"
        aria-autocomplete="list"
        aria-expanded={suggestions.length > 0}
        aria-controls={listId}
        aria-activedescendant={suggestions[active] && `${listId}-${active}`}
        aria-invalid={isInvalid && text === query}
        autoComplete="off"
        spellCheck={false}
        placeholder="ERR_EDIT_  cause:whitespace  path:src/*  since:7d  or any words"
        className="w-full px-8! font-mono text-xs"
        value={text}
        onChange={({ target }) => edit(target.value, target.selectionStart)}
        onClick={({ currentTarget }) => edit(text, currentTarget.selectionStart)}
        onKeyUp={({ key, currentTarget }) => {
          if (cursor !== null && /^(ArrowLeft|ArrowRight|Home|End)$/.test(key))
            edit(text, currentTarget.selectionStart);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => edit(text, null)}
      />
      {text === "" ? (
        <kbd className="pointer-events-none absolute top-1.5 right-2 rounded border px-1.5 font-mono text-xs leading-4.5 text-muted">
          /
        </kbd>
      ) : (
        <Button
          icon={X}
          size="sm"
          variant="ghost"
          aria-label="Clear the query"
          className="absolute top-1 right-1"
          onClick={() => submit("")}
        />
      )}
      <div
        id={listId}
        role="listbox"
        aria-label="Suggestions"
        tabIndex={-1}
        hidden={suggestions.length === 0}
        className="absolute top-9 z-20 max-h-80 w-full max-w-2xl overflow-y-auto rounded-lg border bg-surface p-1 shadow-lg"
        // The focus stays in the box, whose keys work the list.
        onMouseDown={(event) => event.preventDefault()}
      >
        {suggestions.map(optionOf)}
      </div>
    </search>
  );
}

/** The first click of a double click on a menu's item closes the menu. The second must not reach what lay below. */
function keepDoubleClicksInMenus(): () => void {
  let beganInMenu = false;
  const guard = (event: MouseEvent): void => {
    const isInMenu =
      event.target instanceof Element && event.target.closest("[role=listbox], [role=menu], [role=dialog]") !== null;
    if (event.detail <= 1 && event.type === "mousedown") beganInMenu = isInMenu;
    if (event.detail <= 1 || !beganInMenu || isInMenu) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const listening = new AbortController();
  for (const type of ["mousedown", "click"] as const) {
    document.addEventListener(type, guard, { capture: true, signal: listening.signal });
  }
  return () => listening.abort();
}

/** What can be typed at the cursor. Keys are known here; values and their counts come from the index. */
function useSuggestions(context: CompletionContext | null): Suggestion[] {
  const asked = context?.key && new URLSearchParams({ key: context.key, typed: context.typed });
  const [found] = useFetched<Suggestion[]>(asked ? `/api/traces/suggest?${asked}` : null);
  if (!context) return [];
  return found?.ok ? found.value : fixedSuggestions(context);
}

const PERIODS = ["24h", "7d", "30d", "90d", "All"];

/** Sets the `since:` of the query, and leaves the rest of it. */
export function PeriodLinks({ page, filter: drawn }: { page: QueryPath; filter: Filter }): ReactNode {
  const filter = useLatestFilter(drawn);
  const timeless = withoutKeys(filter, "since", "until");
  const present = printQuery(filter.filter((term) => !timeless.includes(term)));
  return (
    <nav aria-label="Period" className="flex h-8 items-center gap-0.5 rounded-md border bg-subtle p-0.5">
      {PERIODS.map((period) => {
        const since = period === "All" ? [] : [termOf("since", period)];
        return (
          <QueryLink
            key={period}
            href={queryHref(page, printQuery([...timeless, ...since]))}
            aria-current={printQuery(since) === present}
            className="rounded px-2 py-1 text-xs font-medium text-muted hover:text-ink aria-[current=true]:bg-surface aria-[current=true]:text-ink aria-[current=true]:shadow-xs"
          >
            {period}
          </QueryLink>
        );
      })}
    </nav>
  );
}
