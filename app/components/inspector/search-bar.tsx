"use client";

import clsx from "clsx";
import { Search, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import {
  type CompletionContext,
  completionContext,
  fixedSuggestions,
  type Suggestion,
} from "@/lib/query/complete-query";
import { type QueryPath, queryHref } from "../links";
import { Button } from "../ui/button";
import { useFetched } from "../ui/fetched";
import { Input } from "../ui/form";
import { formatCount } from "../ui/format";
import { useGo } from "./navigation";
import { useShortcut } from "./use-shortcut";

interface SearchBarProps {
  page: QueryPath;
  /** As the address has it. */
  query: string;
  isInvalid: boolean;
}

/** The query as text, with completion. Enter puts it into the address. */
export function SearchBar({ page, query, isInvalid }: SearchBarProps): ReactNode {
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
      <SuggestionList id={listId} suggestions={suggestions} active={active} onChoose={accept} />
    </search>
  );
}

interface SuggestionListProps {
  id: string;
  suggestions: Suggestion[];
  active: number;
  onChoose: (suggestion: Suggestion) => void;
}

function SuggestionList({ id, suggestions, active, onChoose }: SuggestionListProps): ReactNode {
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Suggestions"
      tabIndex={-1}
      hidden={suggestions.length === 0}
      className="absolute top-9 z-20 max-h-80 w-full max-w-2xl overflow-y-auto rounded-lg border bg-surface p-1 shadow-lg"
      // The focus stays in the box, whose keys work the list.
      onMouseDown={(event) => event.preventDefault()}
    >
      {suggestions.map((suggestion, index) => (
        <div
          key={suggestion.insert}
          id={`${id}-${index}`}
          ref={(option) => void (index === active && option?.scrollIntoView({ block: "nearest" }))}
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          className={clsx(
            "flex h-7 cursor-pointer items-center gap-3 rounded px-2 text-xs hover:bg-subtle",
            index === active && "bg-accent-soft",
          )}
          // A key's values take its place at once, so the second click of a double click would choose one unseen.
          onMouseUp={({ detail }) => detail <= 1 && onChoose(suggestion)}
        >
          <span className="truncate font-mono">{suggestion.label}</span>
          <span className="ml-auto truncate text-muted tabular-nums">
            {suggestion.count === null ? suggestion.description : formatCount(suggestion.count)}
          </span>
        </div>
      ))}
    </div>
  );
}

/** What can be typed at the cursor. Keys are known here; values and their counts come from the index. */
function useSuggestions(context: CompletionContext | null): Suggestion[] {
  const asked = context?.key && new URLSearchParams({ key: context.key, typed: context.typed });
  const [found] = useFetched<Suggestion[]>(asked ? `/api/traces/suggest?${asked}` : null);
  if (!context) return [];
  return found?.ok ? found.value : fixedSuggestions(context);
}
