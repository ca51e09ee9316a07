"use client";

import { ArrowLeft, ChevronDown, ChevronUp } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState, useTransition } from "react";
import { useShortcut } from "@/app/components/inspector/use-shortcut";
import { type ListPlace, listPageHref, traceInListHref } from "@/app/components/links";
import { Button, LinkButton } from "@/app/components/ui/button";
import { Checkbox, Textarea } from "@/app/components/ui/form";
import { Callout, ProblemCallout } from "@/app/components/ui/notices";
import type { Result } from "@/lib/protocol/result";
import type { Neighbours } from "@/lib/trace-index/query/search-traces";
import type { Triage } from "@/lib/traces/triage";
import { currentEdits, editTriage, saveUnsaved, setEdit, type TriageEdit, useTriageEdits } from "./triage-edits";

interface TriageBarProps {
  traceId: string;
  list: ListPlace;
  neighbours: Neighbours;
  stored: Result<Triage>;
}

/** A shortcut's key, or text for the end of the note. */
type Step = string | { note: string };

/** The next trace takes a moment to load. What is done meanwhile is meant for that one, and waits here for it. */
let ahead: { traceId: string; steps: Step[]; isTyping: boolean } | null = null;

const UNTRIAGED: Triage = { reviewed: false, note: "" };

/** For working through a list: the way back, the traces on either side, the reviewed mark and the note. */
export function TriageBar({ traceId, list, neighbours: { previous, next }, stored }: TriageBarProps): ReactNode {
  const router = useRouter();
  const noteBox = useRef<HTMLTextAreaElement>(null);
  const [isLeaving, startLeaving] = useTransition();
  const [noteAhead, setNoteAhead] = useState("");
  const edits = useTriageEdits();
  const { fields, saved } = edits[traceId] ?? {};
  const onPage = stored.ok ? stored.value : UNTRIAGED;
  const { reviewed, note } = isLeaving ? { reviewed: false, note: noteAhead } : { ...onPage, ...fields };

  function take(step: Step): void {
    const now = { ...onPage, ...currentEdits()[traceId]?.fields };
    const neighbour = step === "j" ? next : previous;
    if (step === "n") noteBox.current?.focus();
    else if (ahead) {
      ahead.steps.push(step);
      setNoteAhead("");
    } else if (step === "r") editTriage(traceId, { reviewed: !now.reviewed });
    else if (typeof step !== "string") type([now.note, step.note].filter(Boolean).join("\n"));
    else if (neighbour) {
      ahead = { traceId: neighbour, steps: [], isTyping: false };
      startLeaving(() => router.push(traceInListHref(neighbour, list)));
    }
  }
  useShortcut("jkrn", take);

  function type(text: string): void {
    if (!ahead) return void editTriage(traceId, { note: text }, onPage.note);
    if (typeof ahead.steps.at(-1) === "object") ahead.steps.pop();
    ahead.steps.push({ note: text });
    setNoteAhead(text);
  }

  const [resumesTyping, setResumesTyping] = useState(false);
  const arrive = useEffectEvent((): void => {
    const { steps = [], isTyping = false } = ahead?.traceId === traceId ? ahead : {};
    ahead = null;
    saveUnsaved();
    for (const step of steps) take(step);
    setResumesTyping(isTyping);
  });
  // Before the browser can deliver another key. It also ends a wait for a trace that never came.
  useLayoutEffect(() => {
    if (!isLeaving) arrive();
  }, [isLeaving]);
  useLayoutEffect(() => {
    const [box, waiting] = [noteBox.current, ahead?.steps.at(-1)];
    if (!resumesTyping || !box) return;
    if (typeof waiting === "object") setNoteAhead(waiting.note);
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  }, [resumesTyping]);

  // Once the page has caught up with the edits, it shows what is stored, which another tab may change.
  const hasCaughtUp = saved?.ok && !isLeaving && note === onPage.note && reviewed === onPage.reviewed;
  useEffect(() => {
    if (hasCaughtUp) setEdit(traceId, null);
  }, [hasCaughtUp, traceId]);

  const [wasSaved, setWasSaved] = useState(false);
  if (saved !== undefined && wasSaved !== Boolean(saved?.ok)) setWasSaved(!wasSaved);

  const step = (id: string | null, name: string, key: string, icon: typeof ChevronUp): ReactNode => {
    const look = { icon, "aria-label": name, "aria-keyshortcuts": key, title: `${name} in the list (${key})` };
    const go = (event: { preventDefault: () => void }): void => {
      event.preventDefault();
      take(key);
    };
    return id ? (
      <LinkButton href={traceInListHref(id, list)} onNavigate={go} {...look} />
    ) : (
      <Button disabled {...look} />
    );
  };

  return (
    <section aria-label="Triage" className="space-y-2">
      <div className="flex items-start gap-1.5">
        <LinkButton href={listPageHref(list)} icon={ArrowLeft} title="Back to the list">
          {list.query === "" ? "All traces" : <span className="max-w-64 truncate font-mono text-xs">{list.query}</span>}
        </LinkButton>
        {step(previous, "Previous trace", "k", ChevronUp)}
        {step(next, "Next trace", "j", ChevronDown)}
        <Checkbox
          label="Reviewed"
          aria-keyshortcuts="r"
          className="mx-2 h-8"
          checked={reviewed}
          onChange={() => take("r")}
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
          onChange={({ target }) => type(target.value)}
          onFocus={() => ahead && Object.assign(ahead, { isTyping: true })}
          onKeyDown={({ key, currentTarget }) => {
            if (key !== "Escape") return;
            if (ahead) ahead.isTyping = false;
            currentTarget.blur();
          }}
        />
        <p role="status" className="w-10 text-xs leading-8 text-muted">
          {wasSaved && !isLeaving && "Saved"}
        </p>
        <p className="text-xs leading-8 whitespace-nowrap text-muted *:font-mono *:text-ink">
          <kbd>j</kbd> next, <kbd>k</kbd> previous, <kbd>r</kbd> reviewed, <kbd>n</kbd> note
        </p>
      </div>
      {!stored.ok && <ProblemCallout problem={stored} />}
      {Object.entries(edits).map(([id, edit]) => (
        <NotSaved key={id} traceId={id} edit={edit} href={id === traceId ? null : traceInListHref(id, list)} />
      ))}
    </section>
  );
}

/** A save that was refused, with the ways on. `href` leads to its trace, if that is not the one on the page. */
function NotSaved({ traceId, edit, href }: { traceId: string; edit: TriageEdit; href: string | null }): ReactNode {
  if (edit.saved?.ok !== false) return null;
  const isClash = edit.saved.code === "ERR_PREVIEW_STALE";
  const retry = (): void => {
    if (isClash) setEdit(traceId, { ...edit, seen: undefined });
    saveUnsaved();
  };
  const actions = (
    <>
      {href && (
        <LinkButton size="sm" href={href}>
          Open it
        </LinkButton>
      )}
      <Button size="sm" onClick={retry}>
        {isClash ? "Keep mine" : "Try again"}
      </Button>
      <Button size="sm" variant="ghost" onClick={() => setEdit(traceId, null)}>
        {isClash ? "Take theirs" : "Discard"}
      </Button>
    </>
  );
  const title = `Your note or mark on ${href ? "another" : "this"} trace is not saved yet`;
  return (
    <Callout tone="danger" title={title} actions={actions}>
      {edit.saved.message}
    </Callout>
  );
}
