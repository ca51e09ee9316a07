// What the user has unticked or edited at the waiting preview. It outlasts a reload, and goes with the next message.
import { createContext, type ReactNode, useContext } from "react";
import { useTabState } from "@/app/components/ui/use-tab-state";
import type { Revision } from "@/lib/engine/plan/revise";
import type { Result } from "@/lib/protocol/result";
import type { PageView } from "@/lib/session/view/page-view";
import { storeRevisions } from "../actions";

interface Held {
  /** The run that all of this is about. */
  run_id: string;
  /** The preview that `revisions` were chosen at. The next one brings its own. */
  digest: string;
  revisions: Revision[];
  /** By path: hand edits that were dropped, and can be brought back. */
  dropped_edits: Record<string, string>;
}

export interface Choices {
  revisions: Revision[];
  /** The screen differs from what Apply would write. */
  needsUpdate: boolean;
  /** The same, of one file. */
  differs: (path: string) => boolean;
  revise: (revision: Revision) => void;
  /** Takes a file's hand edits off the screen, but keeps them for `droppedEdit`. */
  dropEdit: (revision: Revision) => void;
  droppedEdit: (path: string) => string | undefined;
  /** Goes back to what Apply would write. */
  reset: () => void;
  /** Hands the choices to the server, then makes a move that would end the preview. */
  keepThen: <Value>(call: () => Promise<Result<Value>>) => Promise<Result<Value>>;
}

const NOTHING: Held = { run_id: "", digest: "", revisions: [], dropped_edits: {} };

const ChoicesContext = createContext<Choices | null>(null);

export function useChoices(): Choices {
  const choices = useContext(ChoicesContext);
  if (!choices) throw new Error("A preview is only drawn inside a session.");
  return choices;
}

/** `keepThen`, for a control that may also be drawn where no preview waits. */
export function useKeepThen(): Choices["keepThen"] {
  return useContext(ChoicesContext)?.keepThen ?? ((call) => call());
}

export function ChoicesProvider({ view, children }: { view: PageView; children: ReactNode }): ReactNode {
  const [held, setHeld] = useTabState(`choices:${view.id}`, NOTHING);
  const ticket = view.pending?.type === "preview" ? view.pending.ticket : null;
  const { run_id = "", digest = "" } = ticket ?? {};
  const previewed = view.review?.revisions ?? [];
  const revisions = ticket && held.run_id === run_id && held.digest === digest ? held.revisions : previewed;
  const droppedEdits = held.run_id === run_id ? held.dropped_edits : {};

  const differs = (path: string): boolean => effectOn(path, revisions) !== effectOn(path, previewed);
  const needsUpdate = [...revisions, ...previewed].some(({ path }) => differs(path));
  const hold = (next: Revision[], dropped: Revision[] = []): void => {
    const texts = dropped.flatMap(({ path, text }) => (text === undefined ? [] : [[path, text]]));
    setHeld({ run_id, digest, revisions: next, dropped_edits: { ...droppedEdits, ...Object.fromEntries(texts) } });
  };
  const withRevision = (revision: Revision): Revision[] => {
    const others = revisions.filter(({ path }) => path !== revision.path);
    const isChange = revision.drop || revision.text !== undefined || revision.dropped_hunks?.length;
    return isChange ? [...others, revision] : others;
  };

  const choices: Choices = {
    revisions,
    needsUpdate,
    differs,
    revise: (revision) => hold(withRevision(revision)),
    dropEdit: (revision) => hold(withRevision({ ...revision, text: undefined }), [revision]),
    droppedEdit: (path) => (Object.hasOwn(droppedEdits, path) ? droppedEdits[path] : undefined),
    reset: () => hold(previewed, revisions),
    async keepThen(call) {
      const kept = ticket && needsUpdate ? await storeRevisions({ ...ticket, revisions }) : null;
      return kept && !kept.ok ? kept : call();
    },
  };
  return <ChoicesContext value={choices}>{children}</ChoicesContext>;
}

/** Equal for revisions that make the same of a file. */
function effectOn(path: string, revisions: Revision[]): string {
  const { drop, text, dropped_hunks = [] } = revisions.find((each) => each.path === path) ?? {};
  if (drop) return "dropped";
  return text === undefined ? `hunks ${dropped_hunks.toSorted()}` : `text ${text}`;
}
