import type { ReactNode } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { Badge } from "@/app/components/ui/badge";
import { Panel } from "@/app/components/ui/panel";
import type { Trace } from "@/lib/traces/trace-format";
import { AbsentNote } from "../absent-note";

type Check = NonNullable<Trace["check"]>;

export function CheckPanel({ check, keepsText }: { check: Check; keepsText: boolean }): ReactNode {
  const output = check.output.trimEnd();
  const tone = check.passed ? "success" : "danger";
  return (
    <Panel
      flush
      title="Check"
      aria-label="Check"
      description={<code className="font-mono wrap-anywhere">{check.command}</code>}
      actions={<Badge tone={check.cancelled ? "neutral" : tone}>{resultOf(check)}</Badge>}
    >
      {check.rewritten.length > 0 && (
        <AbsentNote text={`Changed while the check ran, by it or by your editor: ${check.rewritten.join(", ")}.`} />
      )}
      {output === "" ? (
        <AbsentNote text={keepsText ? "It printed nothing." : "Its output was not kept."} />
      ) : (
        // A failure is usually told last.
        <CodeView
          label="The check's output"
          path="output.txt"
          value={output}
          revealAt={output.length}
          maxHeight={320}
          wrap
        />
      )}
    </Panel>
  );
}

function resultOf({ passed, cancelled, timed_out, exit_code }: Check): string {
  if (passed) return "passed";
  if (cancelled) return "cancelled";
  if (timed_out) return "timed out";
  return exit_code === null ? "stopped" : `exit code ${exit_code}`;
}
