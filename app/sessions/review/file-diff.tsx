import { type ReactNode, useEffect, useEffectEvent } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { useMonaco } from "@/app/components/monaco/editor-frame";
import { Callout } from "@/app/components/ui/callout";
import type { FileRow } from "@/lib/session/view/page-view";
import type { ChangePart, FileDetail } from "@/lib/session/view/step-details";
import { Fetched } from "../fetched";
import { partUrl, useStepAddress } from "../session-context";

export type FileTexts = Extract<FileDetail, { type: "texts" }>;

interface FileDiffProps {
  runId: string;
  file: FileRow;
  part: ChangePart;
  /** Called once a unified diff is on the screen. */
  onDrawn?: () => void;
  /** Draws a file whose two texts can be compared. Any other is shown as its unified diff. */
  children: (texts: FileTexts) => ReactNode;
}

/** Fetches a file's diff, and shows it only if it is the very one that `file` describes. */
export function FileDiff(props: FileDiffProps): ReactNode {
  const at = useStepAddress(props.runId);
  const { key, version } = props.file;
  return (
    <Fetched<FileDetail> key={version} url={partUrl(at, "file", { of: props.part, path: key })} what="the diff">
      {(detail) =>
        detail.version === version ? (
          <ShownDiff {...props} detail={detail} />
        ) : (
          <Callout
            tone="warning"
            className="m-3"
            title="This diff has been replaced. Reload the page to see the new one."
          />
        )
      }
    </Fetched>
  );
}

function ShownDiff({ file, detail, onDrawn, children }: FileDiffProps & { detail: FileDetail }): ReactNode {
  const { monaco } = useMonaco();
  const isDrawn = detail.type === "diff" && monaco !== null;
  const report = useEffectEvent(() => onDrawn?.());
  useEffect(() => {
    if (isDrawn) report();
  }, [isDrawn]);
  if (detail.type === "texts") return children(detail);
  if (detail.diff === "") return <p className="px-3 py-2 text-xs text-muted">There is no text to show.</p>;
  return <CodeView label={`${file.path}, unified diff`} path="change.diff" value={detail.diff} />;
}
