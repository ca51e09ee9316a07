import { CornerDownRight, ScanSearch } from "lucide-react";
import { type ReactNode, useState } from "react";
import { MissView } from "@/app/components/miss/miss-view";
import { Badge, CodeBadge } from "@/app/components/ui/badge";
import { Button, LinkButton } from "@/app/components/ui/button";
import { plural } from "@/app/components/ui/format";
import { Sentence } from "@/app/components/ui/sentence";
import { useTabState } from "@/app/components/ui/use-tab-state";
import { missingAdvice } from "@/lib/run/advice";
import { isWrongHash } from "@/lib/run/recovery-policy";
import type { AttemptKind } from "@/lib/run/run-state";
import type { AttemptRow, FailureRow, PageRun } from "@/lib/session/view/page-view";
import type { MissDetail } from "@/lib/session/view/step-details";
import { previewEdit } from "../actions";
import { Fetched } from "../fetched";
import { ATTENTION } from "../hooks/use-attention";
import { useKeepThen } from "../review/choices";
import { partUrl, useStepAddress } from "../session-context";

const TITLES: Record<AttemptKind, string> = {
  initial: "The first reply",
  context: "The reply with more context",
  format_repair: "The reformatted reply",
  local_repair: "The local repair",
  repair: "The repair",
  fallback: "The fallback",
  mend: "The mend",
  unmended: "The first proposal",
  revision: "Your revision",
  write: "The write",
};

const FIRST_FAILURES = 5;

const isModelFault = ({ code }: FailureRow): boolean => code.startsWith("ERR_LLM_");

export function endedOnMiss(run: PageRun): boolean {
  return run.outcome === "failed" && run.attempts.at(-1)?.failures[0]?.has_miss === true;
}

/** Each attempt that failed, with its diagnosis and what was done about it. */
export function FailedAttempts({ run, isLatest }: { run: PageRun; isLatest: boolean }): ReactNode {
  const failed = run.attempts.flatMap((attempt, index) => (attempt.failures.length > 0 ? [{ attempt, index }] : []));
  // An edit is easier to mend by hand than the patch that a fallback made of it.
  const mendable = failed.filter(({ attempt }) => attempt.failures[0]?.has_miss);
  const opened = mendable.findLast(({ attempt }) => attempt.protocol === 3) ?? mendable.at(-1);
  return failed.map(({ attempt, index }) => (
    <FailedAttempt
      key={index}
      run={run}
      attempt={attempt}
      index={index}
      opensItself={isLatest && endedOnMiss(run) && index === opened?.index}
    />
  ));
}

interface AttemptProps {
  run: PageRun;
  attempt: AttemptRow;
  index: number;
  opensItself: boolean;
}

function FailedAttempt({ run, attempt, index, opensItself }: AttemptProps): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  // One miss view at a time, as each holds editors.
  const [chosen, setChosen] = useTabState<number | "none" | null>(`inspected:${run.id}:${index}`, null);
  const opened = chosen ?? (opensItself ? 0 : "none");
  const failures = attempt.failures.map((failure, order) => ({ failure, order }));
  const hidden = showsAll ? 0 : Math.max(0, failures.length - FIRST_FAILURES);
  const remedy = remedyOf(run, attempt, run.attempts[index + 1]);
  const endedTheRun = run.outcome === "failed" && !remedy;
  return (
    <section
      aria-label={`Attempt ${index + 1}`}
      {...(opensItself && ATTENTION)}
      className="scroll-mt-8 space-y-1.5 px-3 py-2.5 outline-none"
    >
      <h3 className="text-xs font-medium text-muted">
        {attempt.failures.some(isModelFault) ? "The model call" : TITLES[attempt.kind]} failed (v{attempt.protocol})
      </h3>
      {failures.slice(0, failures.length - hidden).map(({ failure, order }) => (
        <div key={order} className="space-y-2">
          <FailureLine
            failure={failure}
            isFinal={endedTheRun}
            isOpen={opened === order}
            onToggle={() => setChosen(opened === order ? "none" : order)}
          />
          {opened === order && <Miss runId={run.id} attempt={index} failure={order} />}
        </div>
      ))}
      {hidden > 0 && (
        <Button size="sm" onClick={() => setShowsAll(true)}>
          Show {plural(hidden, "more failure")}
        </Button>
      )}
      {remedy && (
        <p className="flex gap-1.5 text-info">
          <CornerDownRight className="mt-0.5 size-3.5 shrink-0" />
          <Sentence text={remedy} />
        </p>
      )}
    </section>
  );
}

interface FailureLineProps {
  failure: FailureRow;
  /** The run did not get past it. */
  isFinal: boolean;
  isOpen: boolean;
  onToggle: () => void;
}

function FailureLine({ failure, isFinal, isOpen, onToggle }: FailureLineProps): ReactNode {
  const { code, cause, message, path, line, has_miss } = failure;
  return (
    <div className="flex items-start gap-3">
      <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-1.5">
          {!isOpen && <CodeBadge code={code} tone={isFinal ? "danger" : "warning"} />}
          {!isOpen && cause && <Badge>{cause}</Badge>}
          {path !== null && <span className="font-mono text-xs">{line ? `${path}:${line}` : path}</span>}
        </div>
        {!isOpen && (
          <p>
            <Sentence text={message} />{" "}
            {isFinal && (
              <span className="text-muted">
                <Sentence text={missingAdvice(failure) ?? ""} />
              </span>
            )}
          </p>
        )}
      </div>
      {isModelFault(failure) && (
        <LinkButton size="sm" href="/settings#model">
          Model settings
        </LinkButton>
      )}
      {has_miss && (
        <Button size="sm" icon={ScanSearch} aria-expanded={isOpen} onClick={onToggle}>
          {isOpen ? "Close" : "Inspect"}
        </Button>
      )}
    </div>
  );
}

function Miss({ runId, attempt, failure }: { runId: string; attempt: number; failure: number }): ReactNode {
  const at = useStepAddress(runId);
  const keepThen = useKeepThen();
  return (
    <div className="overflow-clip rounded-lg border">
      <Fetched<MissDetail> url={partUrl(at, "miss", { attempt, failure })} what="the file">
        {({ file_text, ...miss }) => (
          <MissView
            {...miss}
            fileText={file_text}
            onUse={(actions) => keepThen(() => previewEdit({ ...at, attempt, actions }))}
          />
        )}
      </Fetched>
    </div>
  );
}

function remedyOf(run: PageRun, failed: AttemptRow, next: AttemptRow | undefined): string | null {
  const injected = failed.failures.some(({ code }) => isWrongHash(code)) ? run.injected_paths : [];
  const paths = injected.map((path) => `\`${path}\``).join(", ");
  const injection = paths && ` Hash injection: the prompt has ${paths} as read again from disk, with the fresh hash.`;
  switch (next?.kind) {
    case "format_repair":
      return "Format repair: asked again for a well-formed reply.";
    case "local_repair":
      if (failed.kind === "write") return "The change on disk was merged with the draft, with no model call.";
      return "Local repair: the edit was adjusted to fit, with no model call.";
    case "repair":
      return `Repair: asked again, with the diagnosis and the real lines.${injection}`;
    case "mend":
      return run.attempts.some(({ kind }) => kind === "unmended")
        ? "Mend: asked once, and nothing better came, so this proposal is previewed with its warning."
        : "Mend: asked once for the same change without the damage.";
    case "fallback":
      return `Fallback: asked again under protocol v${next.protocol}.${injection}`;
    default:
      return null;
  }
}
