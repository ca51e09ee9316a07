"use client";

import { ArrowLeft, ChevronDown, ChevronUp } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useShortcut } from "@/app/components/inspector/use-shortcut";
import { Button, LinkButton } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { Checkbox, Textarea } from "@/app/components/ui/form";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import type { Result } from "@/lib/protocol/result";
import type { Neighbours } from "@/lib/trace-index/query/search-traces";
import type { Triage } from "@/lib/traces/triage";
import { type ListPlace, listHref, traceInListHref } from "../list-place";
import { saveTriage } from "./triage-action";

interface TriageBarProps {
  traceId: string;
  list: ListPlace;
  neighbours: Neighbours;
  stored: Result<Triage>;
}

/** For working through a list: the way back, the traces on either side, the reviewed mark and the note. */
export function TriageBar({ traceId, list, neighbours: { previous, next }, stored }: TriageBarProps): ReactNode {
  const router = useRouter();
  const noteBox = useRef<HTMLTextAreaElement>(null);
  const { reviewed, note, change, saved } = useTriage(
    traceId,
    stored.ok ? stored.value : { reviewed: false, note: "" },
  );
  useShortcut("jkrn", (key) => {
    const neighbour = key === "j" ? next : previous;
    if (key === "r") change({ reviewed: !reviewed });
    else if (key === "n") noteBox.current?.focus();
    else if (neighbour) router.push(traceInListHref(neighbour, list));
  });
  const step = (id: string | null, name: string, key: string, icon: typeof ChevronUp): ReactNode => {
    const look = { icon, "aria-label": name, "aria-keyshortcuts": key, title: `${name} in the list (${key})` };
    return id ? <LinkButton href={traceInListHref(id, list)} {...look} /> : <Button disabled {...look} />;
  };
  const problem = stored.ok ? saved?.ok === false && saved : stored;

  return (
    <section aria-label="Triage" className="space-y-2">
      <div className="flex items-start gap-1.5">
        <LinkButton href={listHref(list)} icon={ArrowLeft} title="Back to the list">
          {list.query === "" ? "All traces" : <span className="max-w-64 truncate font-mono text-xs">{list.query}</span>}
        </LinkButton>
        {step(previous, "Previous trace", "k", ChevronUp)}
        {step(next, "Next trace", "j", ChevronDown)}
        <Checkbox
          label="Reviewed"
          aria-keyshortcuts="r"
          className="mx-2 h-8"
          checked={reviewed}
          onChange={({ target }) => change({ reviewed: target.checked })}
        />
        <Textarea
          ref={noteBox}
          rows={1}
          dir="auto"
          aria-label="Note"
          aria-keyshortcuts="n"
          placeholder="Add a note"
          className="field-sizing-content max-h-40 flex-1 resize-none py-1.25!"
          value={note}
          onChange={({ target }) => change({ note: target.value })}
          onKeyDown={({ key, currentTarget }) => key === "Escape" && currentTarget.blur()}
        />
        <p role="status" className="w-10 text-xs leading-8 text-muted">
          {saved?.ok && "Saved"}
        </p>
        <p className="text-xs leading-8 whitespace-nowrap text-muted *:font-mono *:text-ink">
          <kbd>j</kbd> next, <kbd>k</kbd> previous, <kbd>r</kbd> reviewed, <kbd>n</kbd> note
        </p>
      </div>
      {problem && <ProblemCallout problem={problem} />}
    </section>
  );
}

interface EditedTriage extends Triage {
  change: (fields: Partial<Triage>) => void;
  /** Of the latest save; null while there is something to save. */
  saved: Result<void> | null;
}

/** Saves each change at once. What is typed while a save is under way goes with the next, also if the page is left. */
function useTriage(traceId: string, stored: Triage): EditedTriage {
  const [edits, setEdits] = useState<Partial<Triage>>({});
  const [saved, setSaved] = useState<Result<void> | null>(null);
  const queue = useRef<{ unsent: Partial<Triage> | null; isSending: boolean }>({ unsent: null, isSending: false });
  const shown = { ...stored, ...edits };
  const hasEdits = Object.keys(edits).length > 0;
  // Once the page has caught up with the edits, it shows what is stored, which another tab may change.
  if (hasEdits && saved?.ok && shown.note === stored.note && shown.reviewed === stored.reviewed) setEdits({});

  const isUnsaved = hasEdits && !saved?.ok;
  useEffect(() => {
    if (!isUnsaved) return;
    const warn = (event: BeforeUnloadEvent): void => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isUnsaved]);

  async function change(fields: Partial<Triage>): Promise<void> {
    const { current } = queue;
    setEdits({ ...edits, ...fields });
    setSaved(null);
    current.unsent = { ...current.unsent, ...fields };
    if (current.isSending) return;
    current.isSending = true;
    let result: Result<void>;
    do {
      const sending: Partial<Triage> | null = current.unsent;
      current.unsent = null;
      result = await saveTriage(traceId, sending ?? {}).catch(() => NO_ANSWER);
      if (!result.ok) current.unsent = Object.assign({}, sending, current.unsent);
    } while (result.ok && current.unsent);
    current.isSending = false;
    setSaved(result);
  }

  return { ...shown, change, saved };
}
