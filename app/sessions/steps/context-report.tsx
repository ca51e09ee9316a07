import { Scissors } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { formatCount, plural } from "@/app/components/ui/format";
import type { FileOrigin } from "@/lib/run/context/context";
import type { ContextReport } from "@/lib/run/context/fit-context";
import { goOn } from "../actions";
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

/** What the latest prompt held. Anything cut or withheld is counted without a click. */
export function ContextReportView({ report }: { report: ContextReport }): ReactNode {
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
    ...left_out.map(({ what, reason }) => ({ what, note: `not sent: ${reason.replace(/\.$/, "")}` })),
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
              </span>
            </li>
          ))}
          <li className="text-muted">A map of the workspace, without protected or ignored paths.</li>
        </ul>
      </Disclosure>
      {omissions.length > 0 && <Omissions omissions={omissions} inPart={cut.length} />}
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
  const ranges = shown.slice(0, MAX_RANGES).map(({ start, end }) => (start === end ? start : `${start}–${end}`));
  return `lines ${ranges.join(", ")}${shown.length > MAX_RANGES ? ", …" : ""} of ${formatCount(total_lines)}`;
}
