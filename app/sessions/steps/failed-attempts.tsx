import { CornerDownRight, ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import { MissView } from "@/app/components/miss/miss-view";
import { attemptName } from "@/app/components/run/run-parts";
import { Badge, CodeBadge } from "@/app/components/ui/badge";
import { Button, LinkButton } from "@/app/components/ui/button";
import { ShowMore } from "@/app/components/ui/disclosure";
import { Fetched } from "@/app/components/ui/fetched";
import { Sentence } from "@/app/components/ui/notices";
import { useTabState } from "@/app/components/ui/use-tab-state";
import { missingAdvice } from "@/lib/protocol/error-codes";
import { isWrongHash } from "@/lib/run/recovery-policy";
import type { AttemptRow, FailureRow, PageRun } from "@/lib/session/view/page-view";
import type { MissDetail } from "@/lib/session/view/step-details";
import { previewEdit } from "../actions";
import { useChoices } from "../choices";
import { partUrl, useStep } from "../session-context";
import { ATTENTION } from "../use-attention";

const FIRST_FAILURES = 5;

const isModelFault = ({ code }: FailureRow): boolean => code.startsWith("ERR_LLM_");

export function endedOnMiss(run: PageRun): boolean {
  return run.outcome === "failed" && run.attempts.at(-1)?.failures[0]?.has_miss === true;
}

/** Each attempt that failed, with its diagnosis and what was done about it. */
export function FailedAttempts({ run, isLatest }: { run: PageRun; isLatest: boolean }): ReactNode {
  // An edit is easier to mend by hand than the patch that a fallback made of it.
  const mendable = run.attempts.filter(({ failures }) => failures[0]?.has_miss);
  const opened =
    isLatest && endedOnMiss(run) && (mendable.findLast(({ protocol }) => protocol === 3) ?? mendable.at(-1));
  return run.attempts.map(
    (attempt, index) =>
      attempt.failures.length > 0 && (
        <FailedAttempt key={index} run={run} attempt={attempt} opensItself={attempt === opened} />
      ),
  );
}

function FailedAttempt(props: { run: PageRun; attempt: AttemptRow; opensItself: boolean }): ReactNode {
  const { run, attempt, opensItself } = props;
  const index = run.attempts.indexOf(attempt);
  // One miss view at a time, as each holds editors.
  const [chosen, setChosen] = useTabState<number | "none" | null>(`inspected:${run.id}:${index}`, null);
  const opened = chosen ?? (opensItself ? 0 : "none");
  const remedy = remedyOf(run, attempt, run.attempts[index + 1]);
  const endedTheRun = run.outcome === "failed" && !remedy;

  const draw = (failure: FailureRow, order: number): ReactNode => {
    const { code, cause, message, path, line, has_miss } = failure;
    // An open miss view says all but the place.
    const isOpen = opened === order;
    const toggle = (): void => setChosen(isOpen ? "none" : order);
    return (
      <div key={order} className="space-y-1 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-1.5">
          {!isOpen && <CodeBadge code={code} tone={endedTheRun ? "danger" : "warning"} />}
          {!isOpen && cause && <Badge>{cause}</Badge>}
          <span className="mr-auto font-mono text-xs">{line ? `${path}:${line}` : path}</span>
          {isModelFault(failure) && (
            <LinkButton size="sm" href="/settings#model">
              Model settings
            </LinkButton>
          )}
          {has_miss && (
            <Button size="sm" icon={ScanSearch} aria-expanded={isOpen} onClick={toggle}>
              {isOpen ? "Close" : "Inspect"}
            </Button>
          )}
        </div>
        {isOpen ? <Miss attempt={index} failure={order} /> : <Sentence text={message} />}{" "}
        {!isOpen && endedTheRun && <Sentence text={missingAdvice(failure) ?? ""} className="text-muted" />}
      </div>
    );
  };
  return (
    <section
      aria-label={`Attempt ${index + 1}`}
      {...(opensItself && ATTENTION)}
      className="scroll-mt-8 space-y-1.5 px-3 py-2.5 outline-none"
    >
      <h3 className="text-xs font-medium text-muted">
        {attempt.failures.some(isModelFault) ? "The model call" : attemptName(attempt)} failed (v{attempt.protocol})
      </h3>
      <ShowMore first={FIRST_FAILURES} noun="failure">
        {attempt.failures.map(draw)}
      </ShowMore>
      {remedy && (
        <p className="flex gap-1.5 text-info">
          <CornerDownRight className="mt-0.5 size-3.5 shrink-0" />
          <Sentence text={remedy} />
        </p>
      )}
    </section>
  );
}

function Miss({ attempt, failure }: { attempt: number; failure: number }): ReactNode {
  const at = useStep();
  const { keepThen } = useChoices();
  const use = (actions: unknown[]): ReturnType<typeof previewEdit> => keepThen(() => previewEdit(at, attempt, actions));
  return (
    <div className="overflow-clip rounded-lg border">
      <Fetched<MissDetail> url={partUrl(at, "miss", { attempt, failure })} what="the file">
        {({ file_text, ...miss }) => <MissView {...miss} fileText={file_text} onUse={use} />}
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
