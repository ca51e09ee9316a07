import type { ReactNode } from "react";
import { TextLink } from "@/app/components/ui/button";
import { plural } from "@/app/components/ui/format";
import { Note } from "@/app/components/ui/notices";
import type { ChangedFile } from "@/lib/story/changes";

const MAX_LINES = 3000;
const BY_SHELL = "A shell command changed this file, and the log does not say how.";

/** File by file, what a stretch of a session did. The diffs start unfolded if there are at most `mostOpen`. */
export function ChangedFiles({ files, mostOpen = 3 }: { files: ChangedFile[]; mostOpen?: number }): ReactNode {
  return files.map(({ path, edits, commands, diff, isNet }) => {
    const countOf = (sign: RegExp): number => diff?.match(sign)?.length ?? 0;
    const writers = [edits > 0 && plural(edits, "edit"), commands > 0 && plural(commands, "command")];
    return (
      <details key={path} open={files.length <= mostOpen} className="not-last:border-b">
        <summary className="bg-subtle/60 px-3 py-1.5 text-xs -outline-offset-2 hover:bg-subtle">
          <span className="font-mono font-medium wrap-anywhere">{path}</span>{" "}
          <span className="float-right pl-3 text-muted tabular-nums">
            {writers.filter(Boolean).join(", ")}
            {diff && <span className="pl-2 text-success">+{countOf(/^\+/gm)}</span>}
            {diff && <span className="pl-1 text-danger">−{countOf(/^-/gm)}</span>}
          </span>
        </summary>
        {diff === null && (
          <TextLink href={`?${new URLSearchParams({ file: path })}`} className="block px-3 py-2">
            Show this file's changes
          </TextLink>
        )}
        {commands > 0 && <Note text={diff ? `${BY_SHELL} The diff may lack that.` : BY_SHELL} />}
        {diff && !isNet && edits > 1 && <Note text="The whole file is not known, so these are its edits in turn." />}
        {diff === "" && edits > 0 && <Note text={isNet ? "It ends as it began." : "No text of it was kept."} />}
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
