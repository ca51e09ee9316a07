import Link from "next/link";
import type { ReactNode } from "react";
import { Callout } from "@/app/components/ui/callout";
import type { Trace } from "@/lib/traces/trace-format";
import { similarHref } from "./links";

const EXPLANATIONS: Record<NonNullable<Trace["file_text"]>, string> = {
  exact: "The file is known to have held this text at that moment.",
  rebuilt:
    "It is pieced together from reads, edits, snapshots or the commit. Nothing contradicts it, but a change that the log missed would not show.",
  partial: "The log shows only some of its lines, and the miss is judged on those alone.",
  unknown: "The log does not give it, or contradicts what could be rebuilt, so nothing is diagnosed from it.",
};
const VERBS: Partial<Record<Trace["outcome"], string>> = { failed: "refused", discarded: "never tried" };
const PROTECTED = "The edit touches a protected file, so no text of it is kept.";

/** What another agent said of its call, and how far the file's text on this page can be trusted. */
export function AgentNotice({ trace }: { trace: Trace }): ReactNode {
  const { agent, file_text, source, outcome, events } = trace;
  if (!agent || !file_text) return null;
  if (events.some(({ event }) => event === "SUPERSEDED")) {
    return (
      <Callout title="An earlier release misread the log here">
        Other traces of this session now stand for the call, so this one is in no figure.
      </Callout>
    );
  }
  const isProtected = events.some(({ event }) => event === "PROTECTED_TEXT_WITHHELD");
  return (
    <Callout
      tone={file_text === "unknown" && outcome === "failed" ? "warning" : "info"}
      title={`${[source, agent.version].filter(Boolean).join(" ")} ${VERBS[outcome] ?? "applied"} this edit`}
    >
      {outcome === "discarded" && <p>It was turned down or never ran, so it is in no failure rate.</p>}
      <p hidden={outcome === "discarded"}>
        The file's text is{" "}
        <Link prefetch={false} href={similarHref("file_text", file_text)} className="link font-semibold">
          {file_text}
        </Link>
        . <span className="text-muted">{isProtected ? PROTECTED : EXPLANATIONS[file_text]}</span>
      </p>
      {agent.error && (
        <details open={outcome === "discarded"}>
          <summary className="text-xs text-muted">What the agent told its model</summary>
          <pre className="mt-1 font-mono text-xs whitespace-pre-wrap">{agent.error}</pre>
        </details>
      )}
    </Callout>
  );
}
