"use client";

import { ArrowUp, ClipboardPaste, Globe, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { Checkbox } from "@/app/components/ui/form";
import { readMessage } from "@/lib/run/read-message";
import type { Surroundings } from "@/lib/session/view/page-view";
import { useTabState } from "../../components/ui/use-tab-state";
import { previewReply, propose } from "../actions";
import { FloatingPanel } from "../floating-panel";
import { useIsLive } from "../hooks/use-is-live";
import { useMove } from "../hooks/use-move";
import { useKeepThen } from "../review/choices";
import { FilePicker } from "./file-picker";
import { ReplyForm } from "./reply-form";
import { ResearchForm } from "./research-form";

const NO_PICKS: string[] = [];

interface ComposerProps {
  surroundings: Surroundings;
  /** Null starts a session, and opens it. */
  sessionId: string | null;
  placeholder: string;
  /** The request that is still under way, which research would be for. */
  openRequest?: { run_id: string; goal: string };
  isBusy?: boolean;
}

/** The message box, with its other ways to begin: files, a ready reply, research. */
export function Composer({ surroundings, sessionId, placeholder, openRequest, isBusy }: ComposerProps): ReactNode {
  const target = { workspace_id: surroundings.workspace_id, session_id: sessionId };
  const owner = sessionId ?? surroundings.workspace_id;
  const [text, setText] = useTabState(`message:${owner}`, "");
  const [picks, setPicks] = useTabState(`picks:${owner}`, NO_PICKS);
  const [skipsPlan, setSkipsPlan] = useTabState("skips-plan", false);
  const [panel, setPanel] = useState<"reply" | "research" | null>(null);
  const { move, moving, problem } = useMove();
  const keepThen = useKeepThen();
  const router = useRouter();
  const box = useRef<HTMLTextAreaElement>(null);
  const isLive = useIsLive();
  const isEmpty = text.trim() === "";

  useEffect(() => {
    if (isLive) box.current?.focus({ preventScroll: true });
  }, [isLive]);

  function follow({ session_id }: { session_id: string }): void {
    setPanel(null);
    if (sessionId === null) router.push(`/sessions/${session_id}`);
  }

  function clearAndFollow(started: { session_id: string }): void {
    setText("");
    setPicks(NO_PICKS);
    follow(started);
  }

  function send(): void {
    if (isEmpty || isBusy) return;
    move(
      "send",
      () => keepThen(() => propose({ ...target, text: skipsPlan ? withoutPlan(text) : text, picks })),
      clearAndFollow,
    );
  }

  function onKeyDown(event: KeyboardEvent): void {
    // While an input method is composing, Enter picks its word.
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  }

  const togglePick = (path: string): void =>
    setPicks(picks.includes(path) ? picks.filter((pick) => pick !== path) : [...picks, path]);

  const panelProps = (
    name: "reply" | "research",
    label: string,
  ): Omit<Parameters<typeof FloatingPanel>[0], "children"> => ({
    label,
    isOpen: panel === name,
    onOpenChange: (isOpen) => setPanel(isOpen ? name : null),
    trigger: (
      <Button variant="ghost" size="sm" icon={name === "reply" ? ClipboardPaste : Globe} disabled={isBusy}>
        {label}
      </Button>
    ),
  });

  return (
    <fieldset disabled={!isLive} aria-label="New message" className="min-w-0 space-y-2">
      {problem && <ProblemCallout problem={problem} />}
      <div className="rounded-lg border border-line-strong bg-surface shadow-xs has-[textarea:focus]:border-accent has-[textarea:focus]:ring-1 has-[textarea:focus]:ring-accent">
        <textarea
          ref={box}
          aria-label="Message"
          placeholder={placeholder}
          rows={sessionId ? 1 : 3}
          className={`any-script block field-sizing-content max-h-64 w-full resize-none px-3 pt-2.5 pb-1 outline-none ${sessionId ? "" : "min-h-20"}`}
          value={text}
          readOnly={moving !== null}
          onChange={({ target: { value } }) => setText(value)}
          onKeyDown={onKeyDown}
        />
        <Picks picks={picks} onRemove={togglePick} />
        <div className="flex items-center gap-1 p-1.5">
          <FilePicker picks={picks} onToggle={togglePick} />
          <FloatingPanel {...panelProps("reply", "Paste a reply")}>
            <p className="text-muted">A reply that a model wrote elsewhere goes straight to a preview.</p>
            <ReplyForm
              draftKey={`ready:${owner}`}
              label="Ready reply"
              submitLabel="Preview"
              submit={(reply) => keepThen(() => previewReply({ ...target, text: reply, goal: text }))}
              onDone={clearAndFollow}
            />
          </FloatingPanel>
          {surroundings.has_research && (
            <FloatingPanel {...panelProps("research", "Research")}>
              <ResearchForm
                target={{ ...target, run_id: (isEmpty && openRequest?.run_id) || null }}
                suggestion={queryOf(isEmpty ? (openRequest?.goal ?? "") : text)}
                blocker={surroundings.research_blocker}
                onStarted={follow}
              />
            </FloatingPanel>
          )}
          <Checkbox
            label="Skip the plan"
            className="px-2 text-xs font-medium text-muted"
            checked={skipsPlan}
            onChange={({ target: { checked } }) => setSkipsPlan(checked)}
          />
          <span className="ml-auto truncate px-2 text-xs text-muted">Enter sends, Shift+Enter adds a line</span>
          <Button
            variant="primary"
            size="sm"
            icon={ArrowUp}
            disabled={isEmpty || isBusy}
            busy={moving !== null}
            onClick={send}
          >
            Send
          </Button>
        </div>
      </div>
    </fieldset>
  );
}

function Picks({ picks, onRemove }: { picks: string[]; onRemove: (path: string) => void }): ReactNode {
  if (picks.length === 0) return null;
  return (
    <ul aria-label="Added files" className="flex flex-wrap gap-1 px-3 pt-1">
      {picks.map((path) => (
        <li key={path} className="flex max-w-full items-center rounded-md bg-subtle pl-2 font-mono text-xs">
          <span className="truncate">{path}</span>
          <Button variant="ghost" size="sm" icon={X} aria-label={`Remove ${path}`} onClick={() => onRemove(path)} />
        </li>
      ))}
    </ul>
  );
}

/** A message that names its own mode, or only says yes, is left as it is. */
function withoutPlan(text: string): string {
  const intent = readMessage(text);
  const wouldPlan = intent.type === "request" && intent.mode === "plan" && intent.goal === text.trim();
  return wouldPlan ? `apply: ${intent.goal}` : text;
}

/** The first line of what a message asks for: the rest is often code, which should not leave the machine. */
function queryOf(text: string): string {
  const intent = readMessage(text);
  const request = intent.type === "request" ? intent.goal : "";
  const [firstLine = ""] = (intent.type === "research" ? intent.query : request).split("\n", 1);
  return firstLine.slice(0, 400);
}
