import { TextCursorInput, WandSparkles } from "lucide-react";
import { type ComponentProps, type ReactNode, useDeferredValue, useMemo } from "react";
import { type Candidate, candidatesOf, headingsOf, labelsOf } from "@/lib/engine/diagnosis/candidates";
import { nameLines } from "@/lib/engine/diagnosis/place";
import { type EditVerdict, judgeEdit, textSeenByEdit } from "@/lib/engine/edit/judge-edit";
import { replaceEdit } from "@/lib/engine/plan/safe-fixes";
import { viewOf } from "@/lib/engine/text/file-text";
import { lineRange } from "@/lib/engine/text/lines";
import type { Edit } from "@/lib/protocol/reply";
import { Button } from "../ui/button";
import { Checkbox, Field, Input } from "../ui/form";
import { Bench, type BenchedMiss, CodeField, MissVerdict, UseButton, useDraft, Verdict } from "./bench";
import { focusOfEdit, layersOfEdit } from "./layers";
import { MarkedFile, ResultPane, TextComparison } from "./panes";

const NO_ANCHOR = "Copy a unique line next to the change.";

/** A picked candidate is held apart from what was typed, so that the other candidates stay on offer. */
interface Draft {
  typed: Edit;
  picked: Edit | null;
}

/** One edit on the file that it missed, to be changed until it applies. */
export function EditBench(props: BenchedMiss & { editIndex: number; edit: Edit }): ReactNode {
  const { path, fileText, actions, actionIndex, editIndex, edit: sent, failure: recorded, onUse } = props;
  const [draft, setDraft] = useDraft<Draft>(props, sent);
  const edit = draft ? (draft.picked ?? draft.typed) : sent;
  const type = (typed: Edit): void => setDraft({ typed, picked: null });

  // In a large file the verdict may trail a keystroke; the typing never waits for it.
  const { typed, picked } = useDeferredValue(draft) ?? { typed: sent, picked: null };
  const pick = (choice: Edit): void => setDraft({ typed, picked: choice });
  const seen = useMemo(
    () => textSeenByEdit(actions, fileText, actionIndex, editIndex),
    [actions, fileText, actionIndex, editIndex],
  );
  const { view, typedVerdict, candidates } = useMemo(() => {
    const [view, typedVerdict] = [viewOf(seen), judgeEdit(seen, typed, path)];
    return { view, typedVerdict, candidates: typed.replace_all ? [] : candidatesOf(view, typed, typedVerdict) };
  }, [seen, typed, path]);
  const { verdict, miss, layers } = useMemo(() => {
    const verdict = picked ? judgeEdit(seen, picked, path) : typedVerdict;
    const miss = verdict.ok ? null : verdict.failure;
    return { verdict, miss, layers: layersOfEdit(view, verdict.marks, miss, candidates, pick, typed.replace_all) };
  }, [seen, typed, picked, path, view, typedVerdict, candidates]);

  const lacksAnchor = edit.anchor === "" && sent.anchor !== "" && !edit.replace_all && view !== "";
  const fix = miss?.fix;
  // No fix, since `after` may share the mistake: it only saves the copying, and the diff then shows what would follow.
  const realText = !fix && miss?.nearest?.sent === viewOf(typed.before) ? miss.nearest.real : undefined;
  const isChosen = ({ edit: own, span }: Candidate): boolean =>
    picked ? JSON.stringify(own) === JSON.stringify(picked) : verdict.marks.match?.start === span.start;

  function verdictView(): ReactNode {
    if (lacksAnchor) return <Verdict ok={false} title="An edit needs an anchor" text={NO_ANCHOR} />;
    if (!verdict.ok) return <MissVerdict miss={verdict.failure} recorded={recorded} />;
    const { match } = verdict.marks;
    const place = match && !typed.replace_all ? ` at ${nameLines(lineRange(view, match))}` : "";
    return <Verdict ok title={[`Applies${place}`, ...verdict.notes].join(", ")} />;
  }

  const form = (
    <>
      <EditForm edit={edit} sent={sent} onChange={type} />
      {verdictView()}
    </>
  );
  const use = (): ReturnType<typeof onUse> => onUse(replaceEdit(actions, actionIndex, editIndex, edit));
  const buttons = (
    <>
      <UseButton disabled={!verdict.ok || lacksAnchor} action={use}>
        Use this edit
      </UseButton>
      {fix && candidates.length === 0 && (
        <Button icon={WandSparkles} title="The engine has run it with success." onClick={() => type(fix.edit)}>
          {fix.safe ? "Fill in the safe fix" : "Fill in the suggested fix"}
        </Button>
      )}
      {realText !== undefined && (
        <Button icon={TextCursorInput} onClick={() => type({ ...edit, before: realText })}>
          Copy in the real text
        </Button>
      )}
      {(edit.op ?? "replace") !== "replace" && (
        <Button onClick={() => type({ ...edit, op: "replace" })}>Make it a replace</Button>
      )}
    </>
  );
  return (
    <Bench form={form} buttons={buttons} onReset={draft && (() => setDraft(null))}>
      <MarkedFile
        title={seen === fileText ? "The file as it was then" : "The file, after the edits before this one"}
        path={path}
        view={view}
        layers={layers}
        focusAt={focusOfEdit(view, verdict.marks, miss)}
      />
      {/* Here nothing above it grows when a candidate is picked, so it stays under the pointer. */}
      {candidates.length > 0 && <CandidateList view={view} candidates={candidates} isChosen={isChosen} onPick={pick} />}
      <Consequence path={path} view={view} edit={picked ?? typed} verdict={verdict} />
    </Bench>
  );
}

/** The diff of an edit that has a match, and otherwise how it differs from the nearest text. */
function Consequence(props: { path: string; view: string; edit: Edit; verdict: EditVerdict }): ReactNode {
  const { path, view, edit, verdict } = props;
  const { match } = verdict.marks;
  if (verdict.ok) return <ResultPane path={path} before={view} after={viewOf(verdict.text)} />;
  const { code, nearest } = verdict.failure;
  if (code === "ERR_EDIT_SUSPICIOUS" && match) {
    const after = view.slice(0, match.start) + viewOf(edit.after) + view.slice(match.end);
    return <ResultPane path={path} before={view} after={after} isSuspected />;
  }
  const field = nearest?.sent === viewOf(edit.anchor) && code === "ERR_EDIT_ANCHOR_NOT_FOUND" ? "anchor" : "before";
  return <TextComparison failure={verdict.failure} field={field} />;
}

const MAX_LISTED = 50;
const NO_EDIT = "No edit that changes this one alone would apply. Change the anchor or the texts.";

/** An edit from an agent that sends no anchor may stay without one. */
function EditForm({ edit, sent, onChange }: { edit: Edit; sent: Edit; onChange: (edit: Edit) => void }): ReactNode {
  const { occurrence, ...withoutOccurrence } = edit;
  const field = (name: "anchor" | "before" | "after"): ComponentProps<typeof CodeField> => ({
    name,
    value: edit[name],
    onChange: ({ target }) => onChange({ ...edit, [name]: target.value }),
  });

  // Only what the protocol allows can be typed: nothing, or a whole number from 1.
  function setOccurrence(text: string): void {
    if (text === "") onChange(withoutOccurrence);
    else if (/^[1-9]\d{0,5}$/.test(text)) onChange({ ...edit, occurrence: Number(text) });
  }

  return (
    <>
      <div className="grid grid-cols-[minmax(0,1fr)_5rem] items-start gap-2">
        <CodeField {...field("anchor")} placeholder={sent.anchor === "" ? "none: the whole file is the window" : ""} />
        <Field label={<span className="font-mono font-normal text-muted">occurrence</span>}>
          <Input
            inputMode="numeric"
            placeholder="none"
            value={occurrence ?? ""}
            onChange={(event) => setOccurrence(event.target.value)}
            className="h-7.5! font-mono text-xs"
          />
        </Field>
      </div>
      <CodeField {...field("before")} />
      <CodeField {...field("after")} />
      <Checkbox
        label="replace_all"
        className="self-start font-mono text-xs text-muted"
        checked={edit.replace_all ?? false}
        onChange={(event) => onChange({ ...withoutOccurrence, replace_all: event.target.checked })}
      />
    </>
  );
}

interface CandidateListProps {
  view: string;
  candidates: Candidate[];
  isChosen: (candidate: Candidate) => boolean;
  onPick: (edit: Edit) => void;
}

/** The numbered matches as buttons, so that the keyboard can do what a click in the file does. */
function CandidateList({ view, candidates, isChosen, onPick }: CandidateListProps): ReactNode {
  const listed = candidates.slice(0, MAX_LISTED);
  const starts = listed.map(({ span }) => span.start);
  const labels = labelsOf(view, starts);
  return (
    <div className="space-y-1 border-t p-3 text-xs">
      <p className="font-medium">Which one was meant?</p>
      <ul aria-label="Candidates" className="max-h-36 divide-y overflow-y-auto rounded-md border">
        {listed.map((candidate, index) => (
          <li key={candidate.number}>
            <button
              type="button"
              aria-pressed={isChosen(candidate)}
              disabled={!candidate.edit}
              title={candidate.edit ? headingsOf(view, candidate.span.start).join("\n") : NO_EDIT}
              onClick={() => candidate.edit && onPick(candidate.edit)}
              className="flex h-7 w-full items-center gap-2 px-2 text-left -outline-offset-2 enabled:hover:bg-subtle disabled:text-muted aria-pressed:bg-success-soft!"
            >
              <span className="min-w-4.5 shrink-0 rounded-sm bg-warning px-1 text-center font-mono font-semibold text-surface">
                <span className="sr-only">Candidate </span>
                {candidate.number}
              </span>{" "}
              <span className="whitespace-nowrap text-muted">line {candidate.line}</span>{" "}
              <span className="truncate font-mono">{labels[index]}</span>
            </button>
          </li>
        ))}
      </ul>
      {candidates.length > MAX_LISTED && (
        <p className="text-muted">Only {MAX_LISTED} are listed. Click another in the file, or narrow the edit.</p>
      )}
    </div>
  );
}
