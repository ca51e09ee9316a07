import Link from "next/link";
import type { ReactNode } from "react";
import { plural } from "@/app/components/ui/format";
import { AbsentNote } from "@/app/traces/[id]/absent-note";
import { storyHref } from "@/app/traces/[id]/links";
import type { ChangedFile } from "@/lib/story/changes";

const MAX_LINES = 3000;

interface ChangedFilesProps {
  sessionId: string;
  files: ChangedFile[];
  /** Whether the diffs start unfolded. */
  open: boolean;
}

/** File by file, what a stretch of a session did. */
export function ChangedFiles({ sessionId, files, open }: ChangedFilesProps): ReactNode {
  return files.map(({ path, edits, commands, diff, isNet }) => {
    const countOf = (sign: RegExp): number => diff?.match(sign)?.length ?? 0;
    const writers = [edits > 0 && plural(edits, "edit"), commands > 0 && plural(commands, "command")];
    return (
      <details key={path} open={open} className="not-last:border-b">
        <summary className="bg-subtle/60 px-3 py-1.5 text-xs -outline-offset-2 hover:bg-subtle">
          <span className="font-mono font-medium wrap-anywhere">{path}</span>{" "}
          <span className="float-right pl-3 text-muted tabular-nums">
            {writers.filter(Boolean).join(", ")}
            {diff && <span className="pl-2 text-success">+{countOf(/^\+/gm)}</span>}
            {diff && <span className="pl-1 text-danger">−{countOf(/^-/gm)}</span>}
          </span>
        </summary>
        {diff === null && (
          <Link prefetch={false} href={storyHref(sessionId, { file: path })} className="link block px-3 py-2">
            Show this file's changes
          </Link>
        )}
        {commands > 0 && (
          <AbsentNote
            text={`A shell command changed this file, and the log does not say how.${diff ? " The diff may lack that." : ""}`}
          />
        )}
        {diff && !isNet && edits > 1 && (
          <AbsentNote text="The whole file is not known, so these are its edits in turn." />
        )}
        {diff === "" && edits > 0 && <AbsentNote text={isNet ? "It ends as it began." : "No text of it was kept."} />}
        {diff && <Patch diff={diff} />}
      </details>
    );
  });
}

/** Plain lines, where an editor for each of a hundred files would take seconds. */
function Patch({ diff }: { diff: string }): ReactNode {
  const lines = diff.replace(/\n$/, "").split("\n");
  return (
    <div className="patch">
      {lines.slice(0, MAX_LINES).map((line, place) => (
        <div key={place} data-sign={line[0]}>
          {line}
        </div>
      ))}
      {lines.length > MAX_LINES && <div data-sign="@">and {plural(lines.length - MAX_LINES, "more line")}</div>}
    </div>
  );
}
