// The user's unticks and hand edits. Each shows at once, and is stored in the session's draft at the next pause.
import { createContext, type ReactNode, useContext, useEffect, useEffectEvent, useRef, useState } from "react";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import { useTabState } from "@/app/components/ui/use-tab-state";
import { type Revision, withRevisions } from "@/lib/engine/plan/revise";
import type { Problem, Refusal, Result } from "@/lib/protocol/result";
import type { PageView } from "@/lib/session/view/page-view";
import { saveRevisions } from "../actions";

const PAUSE_MS = 300;

/** What only this tab has. It outlasts a reload. */
interface Held {
  /** The proposal that `unsaved` starts from. */
  proposal: string;
  unsaved: Revision[];
  /** By path: hand edits that were dropped, and can be brought back. */
  dropped_edits: Record<string, string>;
}

export interface Choices {
  revisions: Revision[];
  /** The screen differs from what Apply would write. */
  isUnsaved: boolean;
  /** Why the last of them could not be stored. */
  problem: Problem | null;
  revise: (revision: Revision) => void;
  /** Takes a file's hand edits off the screen, but keeps them for `droppedEdit`. */
  dropEdit: (revision: Revision) => void;
  droppedEdit: (path: string) => string | undefined;
  /** Stores what is unsaved, then makes a move that builds on the draft. */
  keepThen: <Value>(call: () => Promise<Result<Value>>) => Promise<Result<Value>>;
  /** Typing that came too late for its proposal, because another tab moved on. */
  stranded: Revision[];
  forgetStranded: () => void;
}

const NOTHING: Held = { proposal: "", unsaved: [], dropped_edits: {} };

const ChoicesContext = createContext<Choices | null>(null);

export function useChoices(): Choices {
  const choices = useContext(ChoicesContext);
  if (!choices) throw new Error("A preview is only drawn inside a session.");
  return choices;
}

/** `keepThen`, for a control that may also be drawn outside a session. */
export function useKeepThen(): Choices["keepThen"] {
  return useContext(ChoicesContext)?.keepThen ?? ((call) => call());
}

interface ChoicesProviderProps {
  view: PageView;
  /** Given the view that holds what was just stored. */
  onSaved: (view: PageView) => void;
  children: ReactNode;
}

export function ChoicesProvider({ view, onSaved, children }: ChoicesProviderProps): ReactNode {
  const [held, setHeld] = useTabState(`choices:${view.id}`, NOTHING);
  const [problem, setProblem] = useState<Problem | null>(null);
  const ticket = view.draft?.ticket;
  const own = held.proposal === ticket?.proposal ? held : NOTHING;
  // The user types on while a save is under way, so its end must see the latest state.
  const latest = useRef({ own, ticket });
  latest.current = { own, ticket };
  const saving = useRef<Promise<Refusal | null>>(Promise.resolve(null));

  const hold = (next: Held): void => {
    latest.current.own = next;
    setHeld(next);
  };
  async function sendUnsaved(): Promise<Refusal | null> {
    const { own: sent, ticket: shown } = latest.current;
    if (!shown || sent.unsaved.length === 0) return null;
    const saved = await saveRevisions({ ...shown, revisions: sent.unsaved }).catch(() => NO_ANSWER);
    setProblem(saved.ok ? null : saved);
    if (!saved.ok) return saved;
    const now = latest.current.own;
    onSaved(saved.value);
    hold({ ...now, unsaved: now.unsaved.filter((revision) => !sent.unsaved.includes(revision)) });
    return null;
  }
  const save = (): Promise<Refusal | null> => {
    saving.current = saving.current.then(sendUnsaved);
    return saving.current;
  };
  const saveAtPause = useEffectEvent(save);
  useEffect(() => {
    if (own.unsaved.length === 0) return;
    // A save that failed is tried again, less often.
    const timer = setTimeout(saveAtPause, problem ? 5 * PAUSE_MS : PAUSE_MS);
    return () => clearTimeout(timer);
  }, [own.unsaved, problem]);

  const revise = (revision: Revision, dropped: Held["dropped_edits"] = {}): void => {
    const { unsaved, dropped_edits } = latest.current.own;
    hold({
      proposal: ticket?.proposal ?? "",
      unsaved: [...unsaved.filter(({ path }) => path !== revision.path), revision],
      dropped_edits: { ...dropped_edits, ...dropped },
    });
  };
  const choices: Choices = {
    revisions: withRevisions(view.draft?.revisions ?? [], own.unsaved),
    isUnsaved: own.unsaved.length > 0,
    problem: own.unsaved.length > 0 ? problem : null,
    revise: (revision) => revise(revision),
    dropEdit: (revision) => revise({ ...revision, text: undefined }, { [revision.path]: revision.text ?? "" }),
    droppedEdit: (path) => (Object.hasOwn(own.dropped_edits, path) ? own.dropped_edits[path] : undefined),
    keepThen: async (call) => (await save()) ?? call(),
    stranded: own === held || view.is_busy ? [] : (held.unsaved ?? []).filter(({ text }) => text !== undefined),
    forgetStranded: () => setHeld(NOTHING),
  };
  return <ChoicesContext value={choices}>{children}</ChoicesContext>;
}
