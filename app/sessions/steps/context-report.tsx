// What a run's prompt held, and the ways to change that.
import { KeyRound, Scissors } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/app/components/ui/disclosure";
import { formatCount, plural } from "@/app/components/ui/format";
import { ProblemCallout } from "@/app/components/ui/notices";
import { useRequest } from "@/app/components/ui/use-request";
import type { LineRange } from "@/lib/engine/failure";
import { countLines } from "@/lib/run/context/context";
import type { ContextReport, FileOrigin, SecretLines } from "@/lib/run/context/context-report";
import type { PageRun } from "@/lib/session/view/page-view";
import { dropPickedFile, sendWithheldFile } from "../actions";
import { MoveButton } from "../choices";
import { PathChips } from "../compose/file-picker";
import { useSession, useStep } from "../session-context";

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
const LIST = "space-y-1 pl-5 text-xs";

/** What the latest prompt held. Anything cut or withheld is counted without a click. */
export function ContextReportView({ report, maySend }: { report: ContextReport; maySend: boolean }): ReactNode {
  const { files, left_out, note_ids, research, stats } = report;
  const cut = files.filter(({ whole, is_cut, origin }) => origin !== "found" && (is_cut ?? !whole));
  const held = [
    plural(files.length, "file"),
    note_ids.length > 0 && plural(note_ids.length, "note"),
    research === "injected" && "online research",
    stats.context_logs_chars > 0 && "the check's output",
    plural(stats.context_total_chars, "character"),
  ];
  const unsent = left_out.filter(({ may_send }) => !may_send);
  const omitted = [
    cut.length > 0 && `${plural(cut.length, "file")} sent in part`,
    unsent.length > 0 && `${plural(unsent.length, "item")} not sent`,
  ].filter(Boolean);
  const withheld = [
    ...left_out.flatMap(({ what, may_send }) =>
      may_send ? { path: what, note: "git-ignored, generated or a file of credentials" } : [],
    ),
    ...files.flatMap(({ path, secret_lines }) => (secret_lines ? { path, note: describeSecrets(secret_lines) } : [])),
  ];
  return (
    <>
      <Disclosure summary={`Context: ${held.filter(Boolean).join(", ")}`}>
        <ul className={LIST}>
          {files.map((file) => row(file.path, describeFile(file)))}
          <li className="text-muted">A map of the workspace, without protected or ignored paths.</li>
        </ul>
      </Disclosure>
      {omitted.length > 0 && (
        <Disclosure icon={Scissors} summary={omitted.join(", ")} isWarning>
          <ul aria-label="Cut or withheld" className={LIST}>
            {cut.map(({ path }) => row(path, "was sent in part: it does not fit the context budget whole."))}
            {unsent.map(({ what, reason }) => row(what, `was not sent: ${reason.replace(/\.$/, "")}.`))}
          </ul>
        </Disclosure>
      )}
      {withheld.length > 0 && (
        <Disclosure icon={KeyRound} summary={`Withheld from the model: text of ${plural(withheld.length, "file")}`}>
          <ul aria-label="Withheld" className={LIST}>
            {withheld.map(({ path, note }) => row(path, `· ${note}`, maySend && <SendIt path={path} />))}
          </ul>
        </Disclosure>
      )}
    </>
  );
}

function row(path: string, note: string, button?: ReactNode): ReactNode {
  return (
    <li key={path + note} className="flex flex-wrap items-center gap-2">
      <span className="min-w-0 flex-1 wrap-anywhere">
        <span className="font-mono">{path}</span> <span className="text-muted">{note}</span>
      </span>
      {button}
    </li>
  );
}

function SendIt({ path }: { path: string }): ReactNode {
  const title = "Ask again with all of this file, secrets included";
  return (
    <MoveButton size="sm" aria-label={`Send it: ${path}`} title={title} move={(at) => sendWithheldFile(at, path)}>
      Send it
    </MoveButton>
  );
}

function describeFile(file: ContextReport["files"][number]): string {
  const withheld = file.secret_lines ? ` · withheld: ${describeSecrets(file.secret_lines)}` : "";
  return `· ${extentOf(file)} · ${ORIGINS[file.origin]}${withheld}`;
}

function describeSecrets(secrets: SecretLines[]): string {
  const reasons = new Set(secrets.map(({ reason }) => reason.replace("it holds ", "")));
  return `${countLines(secrets) === 1 ? "line" : "lines"} ${listRanges(secrets)}: ${[...reasons].join(", ")}`;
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

/** The files that ranking chose for a request that is still open, the best first. Each can be dropped. */
export function PickedFiles({ run: { context, dropped } }: { run: PageRun }): ReactNode {
  const at = useStep();
  const { is_busy } = useSession();
  const { busy, problem, send } = useRequest();
  const found = (context?.files ?? []).filter(({ origin }) => origin === "found");
  const picked = found.map(({ path }) => path).filter((path) => !dropped.includes(path));
  if (picked.length === 0 && dropped.length === 0) return null;
  const drop = (path: string): void => send(() => dropPickedFile(at, path));
  return (
    <fieldset disabled={is_busy || busy} className="min-w-0 space-y-1.5 px-3 py-2 text-xs">
      {picked.length > 0 && (
        <div className="flex items-baseline gap-2">
          <span className="shrink-0 text-muted">Picked</span>
          <PathChips label="Picked files" paths={picked} verb="Drop" onRemove={drop} />
        </div>
      )}
      {dropped.length > 0 && (
        <p role="status" className="text-muted wrap-anywhere">
          Dropped, and not picked again in this session: <span className="font-mono">{dropped.join(", ")}</span>
        </p>
      )}
      <ProblemCallout problem={problem} />
    </fieldset>
  );
}
