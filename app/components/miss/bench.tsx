// What the benches share. On a bench, a change that missed is altered by hand, and judged again at each keystroke.
import { ArrowRight, RotateCcw } from "lucide-react";
import { type ComponentProps, type ReactNode, useMemo } from "react";
import type { Failure, LineRange } from "@/lib/engine/failure";
import type { Action } from "@/lib/protocol/reply";
import type { Result } from "@/lib/protocol/result";
import { sha256 } from "@/lib/protocol/sha256";
import type { TraceFailure } from "@/lib/traces/trace-format";
import { ActionButton, type ActionButtonProps } from "../ui/action-button";
import { Button } from "../ui/button";
import { Field, Textarea } from "../ui/form";
import { Callout, Sentence } from "../ui/notices";
import { useTabState } from "../ui/use-tab-state";

export interface Miss {
  path: string;
  /** The whole file as the attempt found it; null if it was not text, or was not kept. */
  fileText: string | null;
  /** The whole reply. */
  actions: Action[];
  failure: TraceFailure;
  /** The lines that the prompt held; null where the prompt is not known. */
  shown: LineRange[] | null;
  /** Another agent made the edit. It sent no hash and no anchor, so our advice on those is left out. */
  isAgents?: boolean;
  /** Takes the whole reply, as mended here, to a preview. A refusal is shown beside the button. */
  onUse: (actions: Action[]) => Promise<Result<unknown>>;
}

/** A miss of one action, whose file is known. */
export type BenchedMiss = Miss & { fileText: string; actionIndex: number };

/** What is typed over one edit or patch on one text. It is there again after a reload. */
export function useDraft<Draft>({ path, fileText }: Miss, sent: object): [Draft | null, (draft: Draft | null) => void] {
  // The text's length tells its versions apart well enough, and hashing all of it would delay the page.
  const key = useMemo(() => `miss:${sha256(JSON.stringify([path, fileText?.length, sent]))}`, [path, fileText, sent]);
  return useTabState<Draft | null>(key, null);
}

interface BenchProps {
  /** The change, to be typed in, and its verdict. */
  form: ReactNode;
  buttons: ReactNode;
  /** Given once something has been typed. */
  onReset: (() => void) | null;
  /** The evidence. */
  children: ReactNode;
}

/** The evidence beside the controls. In a narrow column the controls come below it. */
export function Bench({ form, buttons, onReset, children }: BenchProps): ReactNode {
  return (
    <div className="grid @3xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
      <div className="min-w-0">{children}</div>
      <div className="flex min-w-0 flex-col gap-2.5 border-t p-3 @3xl:border-l">
        {form}
        <div className="flex flex-wrap gap-2">
          {buttons}
          {onReset && (
            <Button variant="ghost" icon={RotateCcw} onClick={onReset}>
              Reset
            </Button>
          )}
        </div>
      </div>
    </div>
  );
}

/** A box for source text, as tall as that text. Nothing in it is corrected or completed. */
export function CodeField(props: ComponentProps<"textarea"> & { name: string; value: string }): ReactNode {
  return (
    <Field label={<span className="font-mono font-normal text-muted">{props.name}</span>}>
      <Textarea
        aria-label={props.name}
        rows={props.value.split("\n", 20).length}
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        className="field-sizing-content max-h-40 resize-none font-mono text-xs [tab-size:4]"
        {...props}
      />
    </Field>
  );
}

/** What the engine says of the change as it now stands. A screen reader is told as it changes. */
export function Verdict({ ok, title, text }: { ok: boolean; title: ReactNode; text?: string }): ReactNode {
  return (
    <Callout role="status" aria-label="Verdict" tone={ok ? "success" : "danger"} title={title}>
      {text && <Sentence text={text} className="block text-xs" />}
    </Callout>
  );
}

/** The `recorded` failure stands above, and need not be said twice. */
export function MissVerdict({ miss, recorded }: { miss: Failure; recorded: TraceFailure }): ReactNode {
  const { code, cause, message } = miss;
  const title = (
    <>
      {code === "ERR_EDIT_SUSPICIOUS" ? "Looks like damage" : "Does not apply"}{" "}
      <code className="inline-block font-mono text-[11px] font-normal text-danger">
        {cause ? `${code} · ${cause}` : code}
      </code>
    </>
  );
  const text = message === recorded.message ? "The verdict follows as you type." : message;
  return <Verdict ok={false} title={title} text={text} />;
}

export function UseButton(props: ActionButtonProps<unknown>): ReactNode {
  const title = "Goes to a preview. Nothing is written until you accept it.";
  return <ActionButton variant="primary" icon={ArrowRight} title={title} {...props} />;
}
