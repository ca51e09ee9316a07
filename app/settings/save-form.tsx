import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { Sentence } from "@/app/components/ui/sentence";
import type { Request } from "@/app/components/ui/use-request";
import type { Result } from "@/lib/protocol/result";

interface SaveFormProps {
  label: string;
  request: Request<void>;
  changed: boolean;
  onSave: () => void;
  onRevert: () => void;
  revertLabel?: string;
  /** More buttons, after Save. */
  actions?: ReactNode;
  children: ReactNode;
}

/** Fields with a Save button, and what became of saving. */
export function SaveForm({
  label,
  request,
  changed,
  onSave,
  onRevert,
  revertLabel = "Revert",
  actions,
  children,
}: SaveFormProps): ReactNode {
  return (
    <form
      aria-label={label}
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        onSave();
      }}
    >
      {children}
      <RefusalCallout result={request.result} />
      <div className="flex flex-wrap items-center gap-2">
        <Button type="submit" variant={changed ? "primary" : "secondary"} busy={request.busy} disabled={!changed}>
          Save
        </Button>
        {actions}
        {changed && (
          <Button variant="ghost" onClick={onRevert}>
            {revertLabel}
          </Button>
        )}
        <span role="status" className="flex items-center gap-1 text-xs text-success">
          {request.result?.ok && !changed && (
            <>
              <Check className="size-3.5" /> Saved
            </>
          )}
        </span>
      </div>
    </form>
  );
}

/** A refusal's own sentence. The code's general cure is left out: it mostly says to come to this page. */
export function RefusalCallout({ result }: { result: Result<unknown> | null }): ReactNode {
  if (!result || result.ok) return null;
  return (
    <Callout tone="danger">
      <Sentence text={result.message} /> <code className="font-mono text-[11px] text-muted">{result.code}</code>
    </Callout>
  );
}
