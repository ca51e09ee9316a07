"use client";

import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { DiffView } from "@/app/components/monaco/diff-view";
import { Badge } from "@/app/components/ui/badge";
import { formatCount, plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { Sentence } from "@/app/components/ui/sentence";
import { Segmented } from "@/app/components/ui/tabs";
import { labelOf } from "@/lib/engine/change";
import type { Trace, TraceFile } from "@/lib/traces/trace-format";
import { AbsentNote } from "../absent-note";
import { LoadingText, useStoredText } from "../stored-text";

/** Each open file is an editor, and a reply may change 200. */
const OPEN_AT_FIRST = 3;

const LAYOUTS = [
  { value: "side", label: "Side by side" },
  { value: "inline", label: "Inline" },
] as const;

export function ChangesPanel({ trace, keepsText }: { trace: Trace; keepsText: boolean }): ReactNode {
  const [layout, setLayout] = useState<"side" | "inline">("side");
  return (
    <Panel
      flush
      title="Changes"
      aria-label="Changes"
      description={`${plural(trace.files.length, "file")}, ${fateOf(trace)}`}
      actions={keepsText && <Segmented label="Layout" options={LAYOUTS} value={layout} onChange={setLayout} />}
    >
      {trace.files.map((file, index) => (
        <FileChange
          key={file.path}
          file={file}
          damage={trace.damage?.filter(({ path }) => path === (file.to ?? file.path))}
          keepsText={keepsText}
          inline={layout === "inline"}
          startsOpen={index < OPEN_AT_FIRST}
        />
      ))}
    </Panel>
  );
}

function fateOf({ outcome, undone_at }: Trace): string {
  if (outcome === "rolled_back") return "written, then rolled back";
  if (outcome !== "applied") return "not written";
  return undone_at ? "written, then undone" : "written";
}

interface FileChangeProps {
  file: TraceFile;
  damage: Trace["damage"];
  keepsText: boolean;
  inline: boolean;
  startsOpen: boolean;
}

function FileChange({ file, damage, keepsText, inline, startsOpen }: FileChangeProps): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const sizes = [file.bytes_before, file.bytes_after].map((bytes) => (bytes === null ? "none" : formatCount(bytes)));
  return (
    <div className="not-last:border-b">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="flex w-full items-center gap-2 bg-subtle/60 px-3 py-1.5 text-left text-xs -outline-offset-2 hover:bg-subtle"
      >
        <ChevronRight className={clsx("size-3.5 shrink-0 text-muted", isOpen && "rotate-90")} />
        <span className="font-mono font-medium wrap-anywhere">{labelOf(file)}</span> <Badge>{file.kind}</Badge>{" "}
        {(file.bytes_before ?? file.bytes_after) !== null && (
          <span className="ml-auto whitespace-nowrap text-muted">{sizes.join(" → ")} bytes</span>
        )}
      </button>
      {[...file.warnings, ...file.notes].map((text, index) => (
        <p
          key={index}
          className={clsx("border-t px-3 py-1 text-xs", index < file.warnings.length ? "text-warning" : "text-muted")}
        >
          <Sentence text={text} />
        </p>
      ))}
      {isOpen && (
        <div className="border-t">
          {keepsText ? (
            <FileDiff file={file} damage={damage} inline={inline} />
          ) : (
            <AbsentNote text="The diff was not kept." />
          )}
        </div>
      )}
    </div>
  );
}

/** The two versions where they are stored, and otherwise the unified diff that the trace itself holds. */
function FileDiff({ file, damage, inline }: Pick<FileChangeProps, "file" | "damage" | "inline">): ReactNode {
  const before = useStoredText(file.sha256_before);
  const after = useStoredText(file.sha256_after);
  if (file.to !== undefined && file.sha256_before === file.sha256_after)
    return <AbsentNote text="The file moves unchanged." />;
  if (!before || !after) return <LoadingText />;
  if (before.ok && after.ok && before.value !== after.value) {
    return <DiffView path={file.path} before={before.value} after={after.value} damage={damage} inline={inline} />;
  }
  if (!file.diff) return <AbsentNote text="There is no text to compare." />;
  return (
    <>
      {!(before.ok && after.ok) && (
        <AbsentNote text="The whole file is not stored (it is not text, or was pruned), so this is the trace's own diff." />
      )}
      <CodeView label={`The diff of ${file.path}`} path="change.diff" value={file.diff} />
    </>
  );
}
