"use client";

import { RotateCcw, TextCursorInput, WandSparkles } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { type Candidate, candidatesOf } from "@/lib/engine/diagnosis/candidates";
import { nameLines } from "@/lib/engine/diagnosis/place";
import { type EditVerdict, judgeEdit, textSeenByEdit } from "@/lib/engine/edit/judge-edit";
import { replaceEdit } from "@/lib/engine/plan/safe-fixes";
import { viewOf } from "@/lib/engine/text/file-text";
import { lineRange } from "@/lib/engine/text/lines";
import type { Edit } from "@/lib/protocol/reply";
import { Button } from "../ui/button";
import { useTabState } from "../ui/use-tab-state";
import { CandidateList } from "./candidate-list";
import { EditForm } from "./edit-form";
import { focusOfEdit, layersOfEdit } from "./layers";
import { MarkedFile } from "./marked-file";
import type { MissViewProps } from "./miss-view-props";
import { Bench, ResultPane } from "./panes";
import { TextComparison } from "./text-comparison";
import { useDraftKey } from "./use-draft-key";
import { MissVerdict, UseButton, Verdict } from "./verdict";

interface EditBenchProps extends MissViewProps {
  fileText: string;
  actionIndex: number;
  editIndex: number;
  edit: Edit;
}

/** A picked candidate is held apart from what was typed, so that the other candidates stay on offer. */
interface Draft {
  typed: Edit;
  picked: Edit | null;
}

/** One edit on the file that it missed, to be changed until it applies. */
export function EditBench(props: EditBenchProps): ReactNode {
  const { path, fileText, actions, actionIndex, editIndex, edit: sent, failure: recorded, onUse } = props;
  const [draft, setDraft] = useTabState<Draft | null>(useDraftKey(path, fileText, sent), null);
  const edit = draft ? (draft.picked ?? draft.typed) : sent;
  const type = (typed: Edit): void => setDraft({ typed, picked: null });

  // In a large file the verdict may trail a keystroke; the typing never waits for it.
  const { typed, picked } = useDeferredValue(draft) ?? { typed: sent, picked: null };
  const seen = useMemo(
    () => textSeenByEdit(actions, fileText, actionIndex, editIndex),
    [actions, fileText, actionIndex, editIndex],
  );
  const view = useMemo(() => viewOf(seen), [seen]);
  const typedVerdict = useMemo(() => judgeEdit(seen, typed, path), [seen, typed, path]);
  const verdict = useMemo(
    () => (picked ? judgeEdit(seen, picked, path) : typedVerdict),
    [seen, picked, path, typedVerdict],
  );
  const candidates = useMemo(
    () => (typed.replace_all ? [] : candidatesOf(view, typed, typedVerdict)),
    [view, typed, typedVerdict],
  );
  const miss = verdict.ok ? null : verdict.failure;
  const layers = useMemo(
    () =>
      layersOfEdit(
        view,
        verdict.marks,
        miss,
        candidates,
        (choice) => setDraft({ typed, picked: choice }),
        typed.replace_all,
      ),
    [view, verdict, miss, candidates, typed],
  );

  const lacksAnchor = edit.anchor === "" && sent.anchor !== "" && !edit.replace_all && view !== "";
  const fix = miss?.fix;
  // No fix, since `after` may share the mistake: it only saves the copying, and the diff then shows what would follow.
  const realText = !fix && miss?.nearest?.sent === viewOf(typed.before) ? miss.nearest.real : undefined;
  const isChosen = ({ edit: own, span }: Candidate): boolean =>
    picked ? JSON.stringify(own) === JSON.stringify(picked) : verdict.marks.match?.start === span.start;

  const evidence = (
    <>
      <MarkedFile
        title={seen === fileText ? "The file as it was then" : "The file, after the edits before this one"}
        path={path}
        view={view}
        layers={layers}
        focusAt={focusOfEdit(view, verdict.marks, miss)}
      />
      {/* Here nothing above it grows when a candidate is picked, so it stays under the pointer. */}
      {candidates.length > 0 && (
        <CandidateList
          view={view}
          candidates={candidates}
          isChosen={isChosen}
          onPick={(choice) => setDraft({ typed, picked: choice })}
        />
      )}
      <Consequence path={path} view={view} edit={picked ?? typed} verdict={verdict} />
    </>
  );
  const controls = (
    <>
      <EditForm edit={edit} isAnchorOptional={sent.anchor === ""} onChange={type} />
      {lacksAnchor ? (
        <Verdict ok={false} title="An edit needs an anchor">
          <p>Copy a unique line next to the change.</p>
        </Verdict>
      ) : (
        <EditVerdictView view={view} verdict={verdict} recorded={recorded.message} isEverywhere={typed.replace_all} />
      )}
      <div className="flex flex-wrap gap-2">
        {onUse && (
          <UseButton
            label="Use this edit"
            disabled={!verdict.ok || lacksAnchor}
            onUse={() => onUse(replaceEdit(actions, actionIndex, editIndex, edit))}
          />
        )}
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
        {draft && (
          <Button variant="ghost" icon={RotateCcw} onClick={() => setDraft(null)}>
            Reset
          </Button>
        )}
      </div>
    </>
  );
  return <Bench evidence={evidence} controls={controls} />;
}

function EditVerdictView(props: {
  view: string;
  verdict: EditVerdict;
  recorded: string;
  isEverywhere?: boolean;
}): ReactNode {
  const { view, verdict, recorded, isEverywhere } = props;
  if (!verdict.ok) return <MissVerdict miss={verdict.failure} recorded={recorded} />;
  const { match } = verdict.marks;
  const place = match && !isEverywhere ? ` at ${nameLines(lineRange(view, match))}` : "";
  return <Verdict ok title={[`Applies${place}`, ...verdict.notes].join(", ")} />;
}

/** The diff of an edit that has a match, and otherwise how it differs from the nearest text. */
function Consequence(props: { path: string; view: string; edit: Edit; verdict: EditVerdict }): ReactNode {
  const { path, view, edit, verdict } = props;
  const { match } = verdict.marks;
  if (verdict.ok) return <ResultPane path={path} before={view} after={viewOf(verdict.text)} />;
  const { code, nearest, lines } = verdict.failure;
  if (code === "ERR_EDIT_SUSPICIOUS" && match) {
    const after = view.slice(0, match.start) + viewOf(edit.after) + view.slice(match.end);
    return <ResultPane path={path} before={view} after={after} isSuspected />;
  }
  if (!nearest) return null;
  const field = nearest.sent === viewOf(edit.anchor) && code === "ERR_EDIT_ANCHOR_NOT_FOUND" ? "anchor" : "before";
  return <TextComparison nearest={nearest} firstLine={lines?.start} field={field} />;
}
