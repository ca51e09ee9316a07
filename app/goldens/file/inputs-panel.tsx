import type { ReactNode } from "react";
import { plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { shorten } from "@/lib/protocol/unicode";
import type { LoggedInput } from "@/lib/run/input-log-schema";

const MAX_INPUT_CHARS = 300;

/** What the run is given, in order. */
export function InputsPanel({ inputs }: { inputs: LoggedInput[] }): ReactNode {
  return (
    <Panel title="Inputs" description="given to the real code of a run, in this order">
      <ol className="list-decimal space-y-1 pl-5 wrap-anywhere marker:text-muted">
        {inputs.map((input, index) => (
          <li key={index}>{shorten(describe(input), MAX_INPUT_CHARS)}</li>
        ))}
      </ol>
    </Panel>
  );
}

function describe(input: LoggedInput): string {
  switch (input.type) {
    case "context":
      return input.files.length > 0 ? `The context, with ${pathsOf(input.files)}` : "The context";
    case "reply":
      return `A reply of ${plural(input.text.length, "character")}`;
    case "no_reply":
      return `No reply: ${input.code}`;
    case "files":
      return `The files as they were: ${Object.keys(input.snapshots).join(", ") || "none"}`;
    case "revise":
      return `The user's changes to ${pathsOf(input.revisions)}`;
    case "skip_mend":
      return "The user skips the mend";
    case "accept":
      return "The user accepts the preview";
    case "discard":
      return "The user discards the run";
    case "interrupt":
      return "The run is interrupted";
    case "checked":
      return `The check ${input.check.passed ? "passes" : "fails"}`;
    case "written":
      return describeWrite(input.result);
  }
}

function describeWrite(result: Extract<LoggedInput, { type: "written" }>["result"]): string {
  if (result.status === "applied") return `The write succeeds${result.check ? ", and the check passes" : ""}`;
  if (result.status === "rolled_back") return "The check fails, and the write is rolled back";
  return result.status === "stale" ? "A file has changed since the preview" : `The write fails: ${result.code}`;
}

function pathsOf(items: { path: string }[]): string {
  return items.map(({ path }) => path).join(", ");
}
