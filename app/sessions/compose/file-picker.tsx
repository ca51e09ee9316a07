import clsx from "clsx";
import { Check, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { fetchResult } from "@/app/components/ui/fetched";
import { Input } from "@/app/components/ui/form";
import { formatCount } from "@/app/components/ui/format";
import type { Suggestions } from "@/lib/find/suggest-files";
import type { Result } from "@/lib/protocol/result";

const TYPING_PAUSE_MS = 80;
const ASK_AGAIN_MS = 700;

/** Finds the workspace's files, and adds them to a message or takes them off. */
export function FilePicker({ picks, onToggle }: { picks: string[]; onToggle: (path: string) => void }): ReactNode {
  const listId = useId();
  const [text, setText] = useState("");
  const [found, setFound] = useState<{ query: string; result: Result<Suggestions> } | null>(null);
  const [active, setActive] = useState(0);
  // Enter pressed ahead of the answer means the best match for what was typed, not for an earlier keystroke.
  const [isChoosing, setChoosing] = useState(false);
  const query = text.trim();

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const ask = async (): Promise<void> => {
      const result = await fetchResult<Suggestions>(`/api/files?q=${encodeURIComponent(query)}`, { signal });
      if (signal.aborted) return;
      setFound({ query, result });
      if (result.ok && result.value.indexing) timer = setTimeout(ask, ASK_AGAIN_MS);
    };
    let timer = setTimeout(ask, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      leaving.abort();
    };
  }, [query]);

  const { paths = [], reasons = {}, has_more = false, indexing = null } = found?.result.ok ? found.result.value : {};
  // An ignored or generated file is not listed, but the user may still name it.
  const options = query === "" || paths.includes(query) ? paths : [...paths, query];
  const activePath = options[active];
  const isCurrent = found?.query === query && (paths.length > 0 || !indexing);

  useEffect(() => {
    if (!isChoosing || !isCurrent) return;
    setChoosing(false);
    if (activePath) onToggle(activePath);
  }, [isChoosing, isCurrent, activePath, onToggle]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if ((!step && event.key !== "Enter") || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (!step) return void setChoosing(true);
    const next = (active + step + options.length) % (options.length || 1);
    setActive(next);
    document.getElementById(`${listId}-${next}`)?.scrollIntoView({ block: "nearest" });
  }

  let hint = has_more ? "More files match: type more." : "Enter adds or removes a file. Esc closes.";
  if (indexing)
    hint = `Still reading the folder: ${formatCount(indexing.done)} of ${formatCount(indexing.total)} files.`;
  if (found && !found.result.ok) hint = found.result.message;
  if (!found) hint = "Looking through the folder…";

  return (
    <>
      <div className="border-b p-2">
        <Input
          role="combobox"
          aria-label="Search files, or type any path"
          aria-expanded={options.length > 0}
          aria-controls={listId}
          aria-activedescendant={activePath && `${listId}-${active}`}
          placeholder="Search by path, symbol or text"
          spellCheck={false}
          className="w-full"
          value={text}
          onKeyDown={onKeyDown}
          onChange={({ target }) => {
            setText(target.value);
            setActive(0);
          }}
        />
      </div>
      <div id={listId} role="listbox" aria-label="Files" aria-multiselectable className="h-60 overflow-y-auto p-1">
        {options.map((path, index) => (
          <button
            key={path}
            id={`${listId}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={picks.includes(path)}
            onMouseDown={(event) => event.preventDefault()}
            onMouseMove={() => setActive(index)}
            onClick={() => onToggle(path)}
            className={clsx("flex h-7 w-full items-center gap-2 rounded px-2 text-xs", index === active && "bg-subtle")}
          >
            <Check className={clsx("size-3.5 shrink-0 text-accent", !picks.includes(path) && "invisible")} />
            <span className="truncate font-mono" title={path}>
              {path}
            </span>
            {Object.hasOwn(reasons, path) && (
              <span className="min-w-16 flex-1 truncate text-right text-muted" title={reasons[path]}>
                {reasons[path]}
              </span>
            )}
            {index === paths.length && <span className="ml-auto shrink-0 text-muted">use as typed</span>}
          </button>
        ))}
      </div>
      <p className="border-t px-3 py-1.5 text-xs text-muted">{hint}</p>
    </>
  );
}

interface PathChipsProps {
  label: string;
  paths: string[];
  /** "Remove", for the name of each path's button. */
  verb: string;
  onRemove: (path: string) => void;
  className?: string;
}

export function PathChips({ label, paths, verb, onRemove, className }: PathChipsProps): ReactNode {
  return (
    <ul aria-label={label} className={clsx("flex min-w-0 flex-wrap gap-1 empty:hidden", className)}>
      {paths.map((path) => (
        <li
          key={path}
          title={path}
          className="flex max-w-full items-center rounded-md bg-subtle pl-2 font-mono text-xs"
        >
          <span className="truncate">{path}</span>
          <Button variant="ghost" size="sm" icon={X} aria-label={`${verb} ${path}`} onClick={() => onRemove(path)} />
        </li>
      ))}
    </ul>
  );
}
