import type { ReactNode } from "react";
import { Callout } from "@/app/components/ui/callout";
import { formatDuration } from "@/app/components/ui/format";
import type { Connection } from "@/lib/model/probe-server";
import type { Result } from "@/lib/protocol/result";
import { RefusalCallout } from "./save-form";

/** What a test of a connection found. */
export function ConnectionVerdict({ result }: { result: Result<Connection> | null }): ReactNode {
  if (!result?.ok) return <RefusalCallout result={result} />;
  const { duration_ms, warnings } = result.value;
  return (
    <Callout
      tone={warnings.length > 0 ? "warning" : "success"}
      title={`The model answered in ${formatDuration(duration_ms)}.`}
    >
      {warnings.join(" ")}
    </Callout>
  );
}
