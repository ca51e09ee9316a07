import type { ReactNode } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { DiffView } from "@/app/components/monaco/diff-view";
import { FileSection, LayoutChoice, useIsInline } from "@/app/components/run/file-section";
import { Badge } from "@/app/components/ui/badge";
import { Note } from "@/app/components/ui/callout";
import { Loading } from "@/app/components/ui/fetched";
import { plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import type { Trace, TraceFile } from "@/lib/traces/trace-format";
import { useStoredText } from "./attempt-texts";

/** Each open file is an editor, and a reply may change 200. */
const OPEN_AT_FIRST = 3;

export function ChangesPanel({ trace, keepsText }: { trace: Trace; keepsText: boolean }): ReactNode {
  const description = `${plural(trace.files.length, "file")}, ${fateOf(trace)}`;
  return (
    <Panel flush title="Changes" aria-label="Changes" description={description} actions={keepsText && <LayoutChoice />}>
      {trace.files.map((file, index) => (
        <FileSection
          key={file.to ?? file.path}
          file={file}
          badge={<Badge>{file.kind}</Badge>}
          isOpen={index < OPEN_AT_FIRST}
        >
          {keepsText ? <FileDiff file={file} trace={trace} /> : <Note text="The diff was not kept." />}
        </FileSection>
      ))}
    </Panel>
  );
}

function fateOf({ outcome, undone_at }: Trace): string {
  if (outcome === "rolled_back") return "written, then rolled back";
  if (outcome !== "applied") return "not written";
  return undone_at ? "written, then undone" : "written";
}

/** The two versions where they are stored, and otherwise the unified diff that the trace itself holds. */
function FileDiff({ file, trace }: { file: TraceFile; trace: Trace }): ReactNode {
  const before = useStoredText(file.sha256_before);
  const after = useStoredText(file.sha256_after);
  const inline = useIsInline(file.bytes_before, file.bytes_after);
  const damage = trace.damage?.filter(({ path }) => path === (file.to ?? file.path));
  if (file.to !== undefined && file.sha256_before === file.sha256_after)
    return <Note text="The file moves unchanged." />;
  if (!before || !after) return <Loading what="the diff" />;
  if (before.ok && after.ok && before.value !== after.value) {
    return <DiffView path={file.path} before={before.value} after={after.value} damage={damage} inline={inline} />;
  }
  if (!file.diff) return <Note text="There is no text to compare." />;
  return (
    <>
      {!(before.ok && after.ok) && (
        <Note text="The whole file is not stored (it is not text, or was pruned), so this is the trace's own diff." />
      )}
      <CodeView label={`The diff of ${file.path}`} path="change.diff" value={file.diff} />
    </>
  );
}
