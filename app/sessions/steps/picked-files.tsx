import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import type { PageRun } from "@/lib/session/view/page-view";
import { dropPickedFile } from "../actions";
import { useMove } from "../hooks/use-move";
import { useSession, useStepAddress } from "../session-context";

/** The files that ranking chose for a request that is still open, the best first. Each can be dropped. */
export function PickedFiles({ run }: { run: PageRun }): ReactNode {
  const at = useStepAddress(run.id);
  const { is_busy } = useSession();
  const { move, problem } = useMove();
  const picked = (run.context?.files ?? []).filter(
    ({ origin, path }) => origin === "found" && !run.dropped.includes(path),
  );
  if (picked.length === 0 && run.dropped.length === 0) return null;

  return (
    <div className="space-y-1.5 px-3 py-2 text-xs">
      {picked.length > 0 && (
        <div className="flex items-baseline gap-2">
          <span className="shrink-0 text-muted">Picked</span>
          <ul aria-label="Picked files" className="flex min-w-0 flex-wrap gap-1">
            {picked.map(({ path, whole }) => (
              <li key={path} className="flex max-w-full items-center rounded-md bg-subtle pl-2">
                <span
                  className="truncate font-mono"
                  title={`${path}: ${whole ? "whole" : "an outline and the matching passages"}`}
                >
                  {path}
                </span>
                <Button
                  variant="ghost"
                  size="sm"
                  icon={X}
                  aria-label={`Drop ${path}`}
                  disabled={is_busy}
                  onClick={() => move("drop", () => dropPickedFile({ ...at, path }))}
                />
              </li>
            ))}
          </ul>
        </div>
      )}
      {run.dropped.length > 0 && (
        <p role="status" className="text-muted wrap-anywhere">
          Dropped, and not picked again in this session: <span className="font-mono">{run.dropped.join(", ")}</span>
        </p>
      )}
      {problem && <ProblemCallout problem={problem} />}
    </div>
  );
}
