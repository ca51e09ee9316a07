import { KeyRound, Scissors } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { formatCount, plural } from "@/app/components/ui/format";
import type { LineRange } from "@/lib/engine/failure";
import type { FileOrigin, SecretLines } from "@/lib/run/context/context";
import type { ContextReport } from "@/lib/run/context/context-report";
import { countLines } from "@/lib/run/context/line-ranges";
import { goOn, sendWithheldFile } from "../actions";
import { useMove } from "../hooks/use-move";
import { useStepAddress } from "../session-context";
import { Disclosure } from "./step-frame";

const ORIGINS: Record<FileOrigin, string> = {
  named: "you named it",
  requested: "the model asked for it",
  instructions: "the project's instructions",
  planned: "the plan names it",
  found: "picked for the request",
  earlier: "from an earlier request",
  failed: "read again after a failure",
};

const MAX_RANGES = 8;

/** What the latest prompt held. Anything cut or withheld is counted without a click. With `runId`, a withheld file can be sent. */
export function ContextReportView({ report, runId }: { report: ContextReport; runId?: string }): ReactNode {
  const { files, left_out, note_ids, research, stats } = report;
  const cut = files.filter(({ whole, is_cut, origin }) => origin !== "found" && (is_cut ?? !whole));
  const held = [
    plural(files.length, "file"),
    note_ids.length > 0 && plural(note_ids.length, "note"),
    research === "injected" && "online research",
    stats.context_logs_chars > 0 && "the check's output",
    plural(stats.context_total_chars, "character"),
  ];
  const omissions = [
    ...cut.map(({ path }) => ({ what: path, note: "sent in part: it does not fit the context budget whole" })),
    ...left_out
      .filter(({ may_send }) => !may_send)
      .map(({ what, reason }) => ({ what, note: `not sent: ${reason.replace(/\.$/, "")}` })),
  ];
  const withheld = [
    ...left_out.flatMap(({ what, may_send }) =>
      may_send ? { path: what, note: "git-ignored, generated or a file of credentials" } : [],
    ),
    ...files.flatMap(({ path, secret_lines }) => (secret_lines ? { path, note: describeSecrets(secret_lines) } : [])),
  ];
  return (
    <>
      <Disclosure summary={`Context: ${held.filter(Boolean).join(", ")}`}>
        <ul className="space-y-0.5 pl-5 text-xs">
          {files.map((file) => (
            <li key={file.path}>
              <span className="font-mono wrap-anywhere">{file.path}</span>{" "}
              <span className="text-muted">
                · {extentOf(file)} · {ORIGINS[file.origin]}
                {file.secret_lines && ` · withheld: ${describeSecrets(file.secret_lines)}`}
              </span>
            </li>
          ))}
          <li className="text-muted">A map of the workspace, without protected or ignored paths.</li>
        </ul>
      </Disclosure>
      {omissions.length > 0 && <Omissions omissions={omissions} inPart={cut.length} />}
      {withheld.length > 0 && <Withheld files={withheld} runId={runId} />}
    </>
  );
}

/** Asks the same again, with room for the files that were cut. */
export function SendWhole({ runId, chars }: { runId: string; chars: number }): ReactNode {
  const at = useStepAddress(runId);
  const { move, moving, problem } = useMove();
  const send = (): void => move("whole", () => goOn({ ...at, choice: "send_whole" }));
  return (
    <>
      <Button size="sm" className="self-center" busy={moving !== null} onClick={send}>
        Ask again with whole files
        <span className="font-normal text-muted">about {plural(chars, "character")}</span>
      </Button>
      {problem && <ProblemCallout problem={problem} />}
    </>
  );
}

/** What the gate for secrets kept back. */
function Withheld({ files, runId }: { files: { path: string; note: string }[]; runId?: string }): ReactNode {
  const at = useStepAddress(runId ?? "");
  const { move, moving, problem } = useMove();
  const summary = (
    <span className="flex items-center gap-1.5">
      <KeyRound className="size-3.5 shrink-0" />
      Withheld from the model: text of {plural(files.length, "file")}
    </span>
  );
  return (
    <Disclosure summary={summary}>
      <ul aria-label="Withheld" className="space-y-1 pl-5 text-xs">
        {files.map(({ path, note }) => (
          <li key={path} className="flex items-center justify-between gap-2">
            <span className="min-w-0 wrap-anywhere">
              <span className="font-mono">{path}</span> <span className="text-muted">· {note}</span>
            </span>
            {runId && (
              <Button
                size="sm"
                aria-label={`Send it: ${path}`}
                title="Ask again with all of this file, secrets included"
                busy={moving === path}
                onClick={() => move(path, () => sendWithheldFile({ ...at, path }))}
              >
                Send it
              </Button>
            )}
          </li>
        ))}
      </ul>
      {problem && <ProblemCallout problem={problem} />}
    </Disclosure>
  );
}

function describeSecrets(secrets: SecretLines[]): string {
  const reasons = new Set(secrets.map(({ reason }) => reason.replace("it holds ", "")));
  return `${countLines(secrets) === 1 ? "line" : "lines"} ${listRanges(secrets)}: ${[...reasons].join(", ")}`;
}

interface OmissionsProps {
  omissions: { what: string; note: string }[];
  /** How many of them were sent in part. */
  inPart: number;
}

function Omissions({ omissions, inPart }: OmissionsProps): ReactNode {
  const unsent = omissions.length - inPart;
  const counts = [
    inPart > 0 && `${plural(inPart, "file")} sent in part`,
    unsent > 0 && `${plural(unsent, "item")} not sent`,
  ];
  const summary = (
    <span className="flex items-center gap-1.5 text-warning">
      <Scissors className="size-3.5 shrink-0" />
      {counts.filter(Boolean).join(", ")}
    </span>
  );
  return (
    <Disclosure summary={summary}>
      <ul aria-label="Cut or withheld" className="space-y-0.5 pl-5 text-xs">
        {omissions.map(({ what, note }) => (
          <li key={what + note} className="wrap-anywhere">
            <span className="font-mono">{what}</span> <span className="text-muted">was {note}.</span>
          </li>
        ))}
      </ul>
    </Disclosure>
  );
}

function extentOf({ whole, shown, total_lines }: ContextReport["files"][number]): string {
  if (whole) return `whole, ${plural(total_lines, "line")}`;
  if (shown.length === 0) return `an outline of ${plural(total_lines, "line")}`;
  return `lines ${listRanges(shown)} of ${formatCount(total_lines)}`;
}

function listRanges(ranges: LineRange[]): string {
  const first = ranges.slice(0, MAX_RANGES).map(({ start, end }) => (start === end ? start : `${start}–${end}`));
  return first.join(", ") + (ranges.length > MAX_RANGES ? ", …" : "");
}
