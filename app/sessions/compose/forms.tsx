// The ways to go on other than a message: a reply from elsewhere, and a web search.
import { Globe } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, TextLink } from "@/app/components/ui/button";
import { Field, Input, Textarea } from "@/app/components/ui/form";
import { Callout, ProblemCallout } from "@/app/components/ui/notices";
import { useRequest } from "@/app/components/ui/use-request";
import { useTabState } from "@/app/components/ui/use-tab-state";
import type { Problem, Result } from "@/lib/protocol/result";
import { research } from "../actions";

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
  const { busy, problem, send } = useRequest<Value>();
  const isEmpty = text.trim() === "";

  function clear(value: Value): void {
    setText("");
    onDone?.(value);
  }
  function submitText(): void {
    if (!isEmpty && !busy) send(() => submit(text), clear);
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
        readOnly={busy}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && submitText()}
      />
      <ProblemCallout problem={problem} />
      <div className="flex flex-wrap items-center gap-2">
        <Button variant="primary" disabled={isEmpty} busy={busy} onClick={submitText}>
          {submitLabel}
        </Button>
        {children}
        <span className="ml-auto text-xs text-muted">Ctrl+Enter sends</span>
      </div>
    </div>
  );
}

interface ResearchFormProps {
  target: Omit<Parameters<typeof research>[0], "query">;
  suggestion: string;
  blocker: Problem | null;
  onStarted?: (started: { session_id: string }) => void;
}

/** The query as it will leave the machine, or how to turn research on. */
export function ResearchForm({ target, suggestion, blocker, onStarted }: ResearchFormProps): ReactNode {
  const [query, setQuery] = useState(suggestion);
  const { busy, problem, send } = useRequest<{ session_id: string }>();
  if (blocker) {
    return (
      <Callout>
        {blocker.message} <TextLink href="/settings#research">Open the research settings</TextLink>
      </Callout>
    );
  }

  return (
    <form action={() => send(() => research({ ...target, query }), onStarted)} className="space-y-2">
      <div className="flex items-end gap-2">
        <Field label="Search query" className="flex-1">
          <Input value={query} maxLength={400} onChange={({ target: { value } }) => setQuery(value)} />
        </Field>
        <Button type="submit" variant="primary" icon={Globe} disabled={query.trim() === ""} busy={busy}>
          Research online
        </Button>
      </div>
      <p className="text-xs text-muted">Only this query goes to the search service: no file, and no other message.</p>
      <ProblemCallout problem={problem} />
    </form>
  );
}
