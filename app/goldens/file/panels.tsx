import { Fragment, type ReactNode } from "react";
import { plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/page-layout";
import type { Pins } from "@/lib/goldens/catalogue";
import type { Golden, Hashes } from "@/lib/goldens/golden-format";
import { shorten } from "@/lib/protocol/unicode";
import type { LoggedInput } from "@/lib/run/input-log-schema";
import { PinsBadges } from "../pins-badges";

const MAX_INPUT_CHARS = 300;
const MAX_FILES_SHOWN = 20;

/** What the golden expects of its run, or of its reply. */
export function PinsPanel({ golden, pins }: { golden: Golden; pins: Pins }): ReactNode {
  const expect = golden.replay?.expect;
  const facts: Record<string, ReactNode> = {
    Result: <PinsBadges pins={pins} />,
    Reply: !expect && (golden.validation_outcome === "ok" ? "Passes the checks that need no file" : "Is refused"),
    Protocol: pins.protocols.length === 1 && pins.protocols[0],
    "Recovered by": expect?.recovered_by?.replace("_", " "),
    "Hash injected": expect?.repair_injected_sha256 && "yes",
    "Files at the end": hashList(expect?.files),
    Previewed: hashList(expect?.previewed),
    Model: golden.scripted ? "None: the replies are scripted" : golden.model,
  };
  return (
    <Panel title="What it pins">
      <dl className="grid grid-cols-[max-content_minmax(0,1fr)] gap-x-4 gap-y-1.5">
        {Object.entries(facts).map(
          ([label, value]) =>
            value && (
              <Fragment key={label}>
                <dt className="text-muted">{label}</dt>
                <dd className="wrap-anywhere">{value}</dd>
              </Fragment>
            ),
        )}
      </dl>
    </Panel>
  );
}

function hashList(hashes: Hashes = {}): ReactNode {
  const files = Object.entries(hashes);
  if (files.length === 0) return null;
  return (
    <ul className="font-mono text-xs leading-5">
      {files.slice(0, MAX_FILES_SHOWN).map(([path, hash]) => (
        <li key={path}>
          {path}{" "}
          <span className="text-muted" title={hash ?? undefined}>
            {hash?.slice(0, 12) ?? "no file"}
          </span>
        </li>
      ))}
      {files.length > MAX_FILES_SHOWN && <li className="text-muted">and {files.length - MAX_FILES_SHOWN} more</li>}
    </ul>
  );
}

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
