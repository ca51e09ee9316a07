import type { ReactNode } from "react";
import { Callout } from "@/app/components/ui/callout";
import { formatCount, plural } from "@/app/components/ui/format";
import { unreadableFiles } from "@/lib/trace-index/query/index-status";
import type { Workspace } from "@/lib/workspace/workspace";

const MAX_LISTED = 50;

export async function UnreadableFiles({
  workspace,
  count,
}: {
  workspace: Workspace;
  count: number;
}): Promise<ReactNode> {
  const files = await unreadableFiles(workspace, MAX_LISTED);
  return (
    <Callout tone="warning">
      <details>
        <summary>{plural(count, "file")} in .papa-yu/traces can't be read as a trace</summary>
        <ul className="mt-1 space-y-0.5 text-xs">
          {(files.ok ? files.value : []).map(({ file, reason }) => (
            <li key={file}>
              <code className="font-mono">{file}</code> <span className="text-muted">{reason}</span>
            </li>
          ))}
          {count > MAX_LISTED && <li className="text-muted">And {formatCount(count - MAX_LISTED)} more.</li>}
        </ul>
      </details>
    </Callout>
  );
}
