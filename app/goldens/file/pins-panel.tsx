import { Fragment, type ReactNode } from "react";
import { Panel } from "@/app/components/ui/panel";
import type { Pins } from "@/lib/goldens/catalogue";
import type { Golden, Hashes } from "@/lib/goldens/golden-format";
import { PinsBadges } from "../pins-badges";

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
