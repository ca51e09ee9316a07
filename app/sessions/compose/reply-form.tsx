import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { Textarea } from "@/app/components/ui/form";
import type { Result } from "@/lib/protocol/result";
import { useTabState } from "../../components/ui/use-tab-state";
import { useMove } from "../hooks/use-move";

interface ReplyFormProps<Value> {
  draftKey: string;
  label: string;
  submitLabel: string;
  submit: (text: string) => Promise<Result<Value>>;
  onDone?: (value: Value) => void;
  /** More buttons, beside the one that submits. */
  children?: ReactNode;
}

/** A box to paste a model's reply into. The text stays until the server has taken it. */
export function ReplyForm<Value>(props: ReplyFormProps<Value>): ReactNode {
  const { draftKey, label, submitLabel, submit, onDone, children } = props;
  const [text, setText] = useTabState(draftKey, "");
  const { move, moving, problem } = useMove();
  const isEmpty = text.trim() === "";

  function send(): void {
    if (isEmpty) return;
    move(
      "submit",
      () => submit(text),
      (value) => {
        setText("");
        onDone?.(value);
      },
    );
  }

  return (
    <div className="space-y-2">
      <Textarea
        aria-label={label}
        placeholder="Paste the whole reply. Prose and code fences around its JSON do no harm."
        rows={5}
        spellCheck={false}
        className="font-mono text-xs placeholder:font-sans placeholder:text-sm"
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && send()}
      />
      {problem && <ProblemCallout problem={problem} />}
      <div className="flex items-center gap-2">
        <Button variant="primary" disabled={isEmpty} busy={moving !== null} onClick={send}>
          {submitLabel}
        </Button>
        {children}
        <span className="ml-auto text-xs text-muted">Ctrl+Enter sends</span>
      </div>
    </div>
  );
}
