import type { ReactNode } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { CopyButton } from "@/app/components/ui/copy-button";
import { Panel } from "@/app/components/ui/panel";

/** The trace's file, as it lies. */
export function JsonPanel({ id, json }: { id: string; json: string }): ReactNode {
  return (
    <Panel
      flush
      title="JSON"
      aria-label="JSON"
      description={<code className="font-mono wrap-anywhere">.papa-yu/traces/{id}.json</code>}
      actions={<CopyButton text={json} label="Copy JSON" size="sm" />}
    >
      <CodeView label="The trace's JSON" path="trace.json" value={json} maxHeight={600} wrap />
    </Panel>
  );
}
