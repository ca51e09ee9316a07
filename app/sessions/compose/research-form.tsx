import { Globe } from "lucide-react";
import Link from "next/link";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { Field, Input } from "@/app/components/ui/form";
import type { Problem } from "@/lib/protocol/result";
import { research } from "../actions";
import { useMove } from "../hooks/use-move";

interface ResearchFormProps {
  target: Omit<Parameters<typeof research>[0], "query">;
  suggestion: string;
  blocker: Problem | null;
  onStarted?: (started: { session_id: string }) => void;
}

/** The query as it will leave the machine, or how to turn research on. */
export function ResearchForm({ target, suggestion, blocker, onStarted }: ResearchFormProps): ReactNode {
  const [query, setQuery] = useState(suggestion);
  const { move, moving, problem } = useMove();
  if (blocker) {
    return (
      <Callout>
        {blocker.message}{" "}
        <Link href="/settings#research" prefetch={false} className="link">
          Open the research settings
        </Link>
      </Callout>
    );
  }

  function search(event: SubmitEvent): void {
    event.preventDefault();
    move("search", () => research({ ...target, query }), onStarted);
  }

  return (
    <form onSubmit={search} className="space-y-2">
      <div className="flex items-end gap-2">
        <Field label="Search query" className="flex-1">
          <Input value={query} maxLength={400} onChange={({ target: { value } }) => setQuery(value)} />
        </Field>
        <Button type="submit" variant="primary" icon={Globe} disabled={query.trim() === ""} busy={moving !== null}>
          Research online
        </Button>
      </div>
      <p className="text-xs text-muted">Only this query goes to the search service: no file, and no other message.</p>
      {problem && <ProblemCallout problem={problem} />}
    </form>
  );
}
