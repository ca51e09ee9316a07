import { Check, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useMonaco } from "@/app/components/monaco/editor-frame";
import { Button } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { Checkbox } from "@/app/components/ui/form";
import { countChanged } from "@/app/components/ui/format";
import { Sentence } from "@/app/components/ui/sentence";
import { Segmented } from "@/app/components/ui/tabs";
import type { Revision } from "@/lib/engine/plan/revise";
import type { FileRow, PageRun, PageView } from "@/lib/session/view/page-view";
import type { Pending } from "@/lib/session/view/session-view";
import { useTabState } from "../../components/ui/use-tab-state";
import { apply, discard, previewRevisions } from "../actions";
import { ATTENTION } from "../hooks/use-attention";
import { useMove } from "../hooks/use-move";
import { useStepAddress } from "../session-context";
import { CheckChoice } from "./check-choice";
import { FileDiff } from "./file-diff";
import { FileReview } from "./file-review";
import { FileSection } from "./file-section";
import { type Layout, useLayout } from "./use-layout";

/** Each open file is an editor, so of a large change only the first few open by themselves. */
const OPEN_FILES = 6;
const OPEN_BYTES = 1024 * 1024;
const NO_CHOICES: { preview: string; revisions: Revision[] } = { preview: "", revisions: [] };
const LAYOUTS: { value: Layout; label: string }[] = [
  { value: "side_by_side", label: "Side by side" },
  { value: "inline", label: "Inline" },
];

interface PreviewProps {
  run: PageRun;
  preview: Extract<Pending, { type: "preview" }>;
  checkChoice: PageView["check_choice"];
}

/**
 * The diff that waits for Apply. Give it the ticket's digest as its `key`. While the screen differs from that diff
 * (something is unticked or edited) there is no Apply, only the way to a new preview.
 */
export function Preview({ run, preview: { ticket, files_defining_check }, checkChoice }: PreviewProps): ReactNode {
  const at = useStepAddress(run.id);
  const [choices, setChoices] = useTabState(`review:${at.session_id}`, NO_CHOICES);
  const previewName = `${run.id}:${ticket.digest}`;
  const { revisions } = choices.preview === previewName ? choices : NO_CHOICES;
  const [layout, setLayout] = useLayout();
  const [opened, setOpened] = useState(() => firstToOpen(run.files));
  const [hasTexts, setHasTexts] = useState(false);
  const { monaco } = useMonaco();
  const { move, moving, problem } = useMove();
  const isShown = hasTexts && monaco !== null;
  const isRevised = revisions.length > 0;

  const forget = (): void => setChoices(NO_CHOICES);
  const revise = (revision: Revision): void => {
    const others = revisions.filter(({ path }) => path !== revision.path);
    const isChange = revision.drop || revision.text !== undefined || revision.dropped_hunks?.length;
    setChoices({ preview: previewName, revisions: isChange ? [...others, revision] : others });
  };
  const toggle = (path: string): void =>
    setOpened(opened.includes(path) ? opened.filter((each) => each !== path) : [...opened, path]);

  return (
    <section aria-label="Preview" {...ATTENTION} className="scroll-mt-36 outline-none">
      <div className="flex min-h-10 items-center gap-2 border-b px-3">
        <h3 className="font-medium">Preview of {countChanged(run.files)}</h3>
        <span className="mr-auto text-xs text-muted">
          {run.attempts.at(-1)?.kind === "revision" && "With your changes. "}Nothing has been written yet.
        </span>
        <Segmented label="Diff layout" options={LAYOUTS} value={layout} onChange={setLayout} />
      </div>
      <div>
        {run.files.map((file) => {
          const { path } = file;
          const revision = revisions.find((each) => each.path === path) ?? { path };
          const tick = (
            <Checkbox
              aria-label={`Include ${path}`}
              checked={!revision.drop}
              onChange={() => revise({ ...revision, drop: !revision.drop })}
            />
          );
          return (
            <FileSection
              key={path}
              file={file}
              tick={tick}
              isOpen={opened.includes(path) && !revision.drop}
              onToggle={() => toggle(path)}
            >
              <FileDiff runId={run.id} file={file} onShown={() => setHasTexts(true)}>
                {(texts) => (
                  <FileReview texts={texts} revision={revision} isInline={layout === "inline"} onRevise={revise} />
                )}
              </FileDiff>
            </FileSection>
          );
        })}
      </div>
      <div className="sticky bottom-0 z-10 space-y-2 rounded-b-lg border-t bg-surface px-3 py-2.5">
        {files_defining_check.length > 0 && (
          <Callout tone="warning" title="This change decides what the check runs">
            <Sentence text={`It touches ${files_defining_check.map((path) => `\`${path}\``).join(", ")}.`} /> Read that
            diff with care: the check runs it on this machine.
          </Callout>
        )}
        {problem && <ProblemCallout problem={problem} />}
        <div className="flex items-center gap-2">
          {isRevised ? (
            <Button
              key="revise"
              variant="primary"
              icon={RefreshCw}
              busy={moving === "revise"}
              onClick={() => move("revise", () => previewRevisions({ ...ticket, revisions }))}
            >
              Update the preview
            </Button>
          ) : (
            <Button
              key="apply"
              variant="primary"
              icon={Check}
              disabled={!isShown}
              busy={moving === "apply"}
              // The second half of a double click could land on the preview that the first half led to.
              onClick={({ detail }) => detail < 2 && move("apply", () => apply(ticket))}
            >
              Apply
            </Button>
          )}
          {isRevised && <Button onClick={forget}>Reset</Button>}
          <Button busy={moving === "discard"} onClick={() => move("discard", () => discard(at), forget)}>
            Discard
          </Button>
          {isRevised ? (
            <span className="text-xs text-muted">Your changes make a new preview, which you then apply.</span>
          ) : (
            <CheckChoice runId={run.id} command={ticket.check} choice={checkChoice} />
          )}
        </div>
      </div>
    </section>
  );
}

function firstToOpen(files: FileRow[]): string[] {
  let bytes = 0;
  const fits = (file: FileRow, index: number): boolean => {
    bytes += Math.max(file.bytes_before ?? 0, file.bytes_after ?? 0);
    return index === 0 || bytes <= OPEN_BYTES;
  };
  return files
    .slice(0, OPEN_FILES)
    .filter(fits)
    .map(({ path }) => path);
}
