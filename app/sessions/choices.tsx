// The user's unticks and hand edits. Each shows at once, and is stored in the session's draft at the next pause.
import { createContext, type ReactNode, useContext, useEffect, useEffectEvent, useRef, useState } from "react";
import { ActionButton, type ActionButtonProps } from "@/app/components/ui/action-button";
import { Button } from "@/app/components/ui/button";
import { CopyButton } from "@/app/components/ui/copy-button";
import { Callout } from "@/app/components/ui/notices";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import { readTabState, useTabState } from "@/app/components/ui/use-tab-state";
import { type Revision, withRevisions } from "@/lib/engine/plan/revise";
import type { Problem, Refusal, Result } from "@/lib/protocol/result";
import { choiceIn } from "@/lib/run/review";
import type { PageView } from "@/lib/session/view/page-view";
import { type StepAddress, saveRevisions } from "./actions";
import { useSession, useStep } from "./session-context";

const PAUSE_MS = 300;

/** What only this tab has of one proposal. It outlasts a reload. */
interface Held {
  unsaved: Revision[];
  /** For each file of `unsaved`: the stored revision that it started from. */
  seen: Revision[];
  /** By path: hand edits that were dropped, and can be brought back. */
  dropped_edits: Record<string, string>;
}

interface Choices {
  revisions: Revision[];
  /** The screen differs from what Apply would write. */
  isUnsaved: boolean;
  /** Why the last of them could not be stored. */
  problem: Problem | null;
  /** A `droppedEdit` is a hand edit that this takes off the screen. It is kept among `droppedEdits`. */
  revise: (revision: Revision, droppedEdit?: string) => void;
  droppedEdits: Map<string, string>;
  /** Given where another tab has changed the same files. It stores this tab's choices over them, or gives these up. */
  settle: ((keepsMine: boolean) => void) | null;
  /** Stores what is unsaved, then makes a move that may build on the draft. */
  keepThen: <Value>(call: () => Promise<Result<Value>>) => Promise<Result<Value>>;
}

const NOTHING: Held = { unsaved: [], seen: [], dropped_edits: {} };
/** It is held by proposal, so that no choice on a new one can take away the typing on an older one. */
const NONE_HELD: Record<string, Held> = {};

/** The first page has a message box too, but no draft. */
const ChoicesContext = createContext<Choices>({
  revisions: [],
  isUnsaved: false,
  problem: null,
  revise: () => {},
  settle: null,
  droppedEdits: new Map(),
  keepThen: (call) => call(),
});

export function useChoices(): Choices {
  return useContext(ChoicesContext);
}

/** `onSaved` is given the view that holds what was just stored. */
export function ChoicesProvider(props: { onSaved: (view: PageView) => void; children: ReactNode }): ReactNode {
  const { id, draft } = useSession();
  const [held, setHeld] = useTabState(`held:${id}`, NONE_HELD);
  const [problem, setProblem] = useState<Problem | null>(null);
  const proposal = draft?.ticket.proposal ?? "";
  const own = held[proposal] ?? NOTHING;
  const stored = draft?.revisions ?? [];
  const saving = useRef<Promise<Refusal | null>>(Promise.resolve(null));
  // The user types on while a save is under way, so its end must see the latest state.
  const latest = (): Held => readTabState(`held:${id}`, NONE_HELD)[proposal] ?? NOTHING;
  function hold(next: Held): void {
    const others = Object.entries(readTabState(`held:${id}`, NONE_HELD)).filter(([, each]) => each.unsaved.length > 0);
    setHeld({ ...Object.fromEntries(others), [proposal]: next });
  }

  async function sendUnsaved(): Promise<Refusal | null> {
    const { unsaved: sent, seen } = latest();
    if (!draft || sent.length === 0) return null;
    const saved = await saveRevisions({ ...draft.ticket, revisions: sent, seen }).catch(() => NO_ANSWER);
    setProblem(saved.ok ? null : saved);
    if (!saved.ok) return saved;
    props.onSaved(saved.value);
    const now = latest();
    hold({ ...now, unsaved: now.unsaved.filter((each) => !sent.includes(each)), seen: withRevisions(now.seen, sent) });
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

  function revise(revision: Revision, droppedEdit?: string): void {
    const { unsaved, seen, dropped_edits } = latest();
    const others = unsaved.filter(({ path }) => path !== revision.path);
    const isFirst = others.length === unsaved.length;
    const start = stored.find(({ path }) => path === revision.path) ?? { path: revision.path };
    hold({
      unsaved: [...others, revision],
      seen: isFirst ? withRevisions(seen, [start]) : seen,
      dropped_edits: { ...dropped_edits, ...(droppedEdit !== undefined && { [revision.path]: droppedEdit }) },
    });
  }
  const isUntouched = ({ path }: Revision): boolean => choiceIn(own.seen, path) === choiceIn(stored, path);
  function settle(keepsMine: boolean): void {
    hold({ ...own, unsaved: own.unsaved.filter((each) => keepsMine || isUntouched(each)), seen: stored });
    setProblem(null);
  }
  const choices: Choices = {
    revisions: withRevisions(stored, own.unsaved),
    isUnsaved: own.unsaved.length > 0,
    problem: own.unsaved.length > 0 ? problem : null,
    revise,
    settle: problem && !own.unsaved.every(isUntouched) ? settle : null,
    droppedEdits: new Map(Object.entries(own.dropped_edits)),
    keepThen: async (call) => (await save()) ?? call(),
  };
  return <ChoicesContext value={choices}>{props.children}</ChoicesContext>;
}

/** Typing that came too late for its proposal, because another tab moved on. */
export function StrandedEdits(): ReactNode {
  const { id, draft, is_busy } = useSession();
  const [held, setHeld] = useTabState(`held:${id}`, NONE_HELD);
  const proposal = draft?.ticket.proposal ?? "";
  const { [proposal]: own = NOTHING, ...older } = held;
  const stranded = Object.values(older).flatMap(({ unsaved }) => unsaved.filter(({ text }) => text !== undefined));
  if (stranded.length === 0 || is_busy) return null;
  const dismiss = (
    <Button size="sm" onClick={() => setHeld({ [proposal]: own })}>
      Dismiss
    </Button>
  );
  return (
    <Callout tone="warning" title="The draft moved on before this typing was stored" actions={dismiss}>
      {stranded.map(({ path, text = "" }, index) => (
        <p key={index}>
          <code className="font-mono">{path}</code> <CopyButton text={text} label="Copy your version" />
        </p>
      ))}
    </Callout>
  );
}

interface MoveButtonProps<Value> extends Omit<ActionButtonProps<Value>, "action"> {
  move: (at: StepAddress) => Promise<Result<Value>>;
}

/** Makes a move at the step that it is drawn in, once the user's choices are stored. */
export function MoveButton<Value>({ move, disabled, ...rest }: MoveButtonProps<Value>): ReactNode {
  const [at, { is_busy }, { keepThen }] = [useStep(), useSession(), useChoices()];
  return <ActionButton disabled={disabled || is_busy} action={() => keepThen(() => move(at))} {...rest} />;
}
