"use client";

import { ArrowUp, ClipboardPaste, Globe, type LucideIcon, Paperclip } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useIsLive } from "@/app/components/frame/until-live";
import { Button } from "@/app/components/ui/button";
import { FloatingPanel } from "@/app/components/ui/floating-panel";
import { Checkbox } from "@/app/components/ui/form";
import { ProblemCallout } from "@/app/components/ui/notices";
import { useRequest } from "@/app/components/ui/use-request";
import { useTabState } from "@/app/components/ui/use-tab-state";
import { readMessage } from "@/lib/run/read-message";
import type { Surroundings } from "@/lib/session/view/page-view";
import { previewReply, propose } from "../actions";
import { useChoices } from "../choices";
import { FilePicker, PathChips } from "./file-picker";
import { ReplyForm, ResearchForm } from "./forms";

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
  const [panel, setPanel] = useState<string | null>(null);
  const { busy, problem, send } = useRequest<{ session_id: string }>();
  const { keepThen } = useChoices();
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

  function sendMessage(): void {
    const message = { ...target, text: skipsPlan ? withoutPlan(text) : text, picks };
    if (!isEmpty && !isBusy && !busy) send(() => keepThen(() => propose(message)), clearAndFollow);
  }

  function onKeyDown(event: KeyboardEvent): void {
    // While an input method is composing, Enter picks its word.
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    sendMessage();
  }

  const togglePick = (path: string): void =>
    setPicks(picks.includes(path) ? picks.filter((pick) => pick !== path) : [...picks, path]);

  const panelOf = (label: string, icon: LucideIcon, disabled = isBusy): ComponentProps<typeof FloatingPanel> => ({
    label,
    open: panel === label,
    onOpenChange: (isOpen) => setPanel(isOpen ? label : null),
    trigger: (
      <Button variant="ghost" size="sm" icon={icon} disabled={disabled}>
        {label}
      </Button>
    ),
  });

  return (
    <fieldset aria-label="New message" className="min-w-0 space-y-2">
      <ProblemCallout problem={problem} />
      <div className="rounded-lg border border-line-strong bg-surface shadow-xs has-[textarea:focus]:border-accent has-[textarea:focus]:ring-1 has-[textarea:focus]:ring-accent">
        <textarea
          ref={box}
          aria-label="Message"
          placeholder={placeholder}
          rows={sessionId ? 1 : 3}
          className={`any-script block field-sizing-content max-h-64 w-full resize-none px-3 pt-2.5 pb-1 outline-none ${sessionId ? "" : "min-h-20"}`}
          value={text}
          readOnly={busy}
          onChange={({ target: { value } }) => setText(value)}
          onKeyDown={onKeyDown}
        />
        <PathChips label="Added files" paths={picks} verb="Remove" onRemove={togglePick} className="px-3 pt-1" />
        <div className="flex items-center gap-1 p-1.5">
          <FloatingPanel {...panelOf("Add files", Paperclip, false)} flush>
            <FilePicker picks={picks} onToggle={togglePick} />
          </FloatingPanel>
          <FloatingPanel {...panelOf("Paste a reply", ClipboardPaste)}>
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
            <FloatingPanel {...panelOf("Research", Globe)}>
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
            busy={busy}
            onClick={sendMessage}
          >
            Send
          </Button>
        </div>
      </div>
    </fieldset>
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
