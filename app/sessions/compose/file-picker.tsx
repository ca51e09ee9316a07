import clsx from "clsx";
import { Check, Paperclip } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Input } from "@/app/components/ui/form";
import type { Result } from "@/lib/protocol/result";
import { FloatingPanel } from "../floating-panel";
import { fetchResult } from "../hooks/use-fetched";

const TYPING_PAUSE_MS = 80;

interface FilePickerProps {
  picks: string[];
  onToggle: (path: string) => void;
}

interface Found {
  query: string;
  result: Result<{ paths: string[]; has_more: boolean }>;
}

export function FilePicker(props: FilePickerProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const trigger = (
    <Button variant="ghost" size="sm" icon={Paperclip}>
      Add files
    </Button>
  );
  return (
    <FloatingPanel label="Add files" trigger={trigger} isOpen={isOpen} onOpenChange={setOpen} flush>
      <FileSearch {...props} />
    </FloatingPanel>
  );
}

function FileSearch({ picks, onToggle }: FilePickerProps): ReactNode {
  const listId = useId();
  const [text, setText] = useState("");
  const [found, setFound] = useState<Found | null>(null);
  const [active, setActive] = useState(0);
  // Enter pressed ahead of the answer means the best match for what was typed, not for an earlier keystroke.
  const [isChoosing, setChoosing] = useState(false);
  const query = text.trim();

  useEffect(() => {
    const leaving = new AbortController();
    const timer = setTimeout(async () => {
      const result: Found["result"] = await fetchResult(`/api/files?q=${encodeURIComponent(query)}`, leaving.signal);
      if (!leaving.signal.aborted) setFound({ query, result });
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      leaving.abort();
    };
  }, [query]);

  const isCurrent = found?.query === query;
  const { paths = [], has_more = false } = found?.result.ok ? found.result.value : {};
  // An ignored or generated file is not listed, but the user may still name it.
  const options = query === "" || paths.includes(query) ? paths : [...paths, query];
  const activePath = options[active];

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

  let hint = has_more ? "More files match: type more of the path." : "Enter adds or removes a file. Esc closes.";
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
          placeholder="Search files, or type any path"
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
            {index === paths.length && <span className="ml-auto shrink-0 text-muted">use as typed</span>}
          </button>
        ))}
      </div>
      <p className="border-t px-3 py-1.5 text-xs text-muted">{hint}</p>
    </>
  );
}
