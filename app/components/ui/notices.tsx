// The ways in which a page tells the user what is going on.
import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { missingAdvice } from "@/lib/protocol/error-codes";

/** One of our own messages, with what it puts in backticks shown as code. Nothing else in it is markup. */
export function Sentence({ text, className }: { text: string; className?: string }): ReactNode {
  const parts = text.split(/`([^`\n]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} dir="ltr" className="rounded bg-ink/5 px-1 font-mono text-[0.92em]">
        {part}
      </code>
    ),
  );
  return <span className={clsx("whitespace-pre-wrap", className)}>{parts}</span>;
}

const TONES = {
  info: { Icon: Info, box: "border-info/25 bg-info-soft", icon: "text-info" },
  success: { Icon: CircleCheck, box: "border-success/25 bg-success-soft", icon: "text-success" },
  warning: { Icon: TriangleAlert, box: "border-warning/25 bg-warning-soft", icon: "text-warning" },
  danger: { Icon: CircleAlert, box: "border-danger/25 bg-danger-soft", icon: "text-danger" },
};

interface CalloutProps extends Omit<ComponentProps<"div">, "title"> {
  tone?: keyof typeof TONES;
  title?: ReactNode;
  actions?: ReactNode;
}

export function Callout({ tone = "info", title, actions, className, children, ...rest }: CalloutProps): ReactNode {
  const { Icon, box, icon } = TONES[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={clsx("flex items-start gap-2.5 rounded-lg border px-3 py-2", box, className)}
      {...rest}
    >
      <Icon className={clsx("mt-0.5 size-4 shrink-0", icon)} />
      <div className="min-w-0 flex-1 space-y-0.5 wrap-anywhere">
        {title && <div className="font-medium">{title}</div>}
        {children && <div>{children}</div>}
      </div>
      {actions && <div className="flex shrink-0 items-center gap-1.5 self-center">{actions}</div>}
    </div>
  );
}

interface ProblemCalloutProps extends Omit<CalloutProps, "title" | "children"> {
  /** A `Problem` or a refused `Result`. A foreign trace's code may be one that we have no cure for. */
  problem: { code: string; message: string } | null;
}

/** What went wrong in a sentence, then what to do about it, and the code. With no problem it draws nothing. */
export function ProblemCallout({ problem, tone = "danger", ...rest }: ProblemCalloutProps): ReactNode {
  if (!problem) return null;
  return (
    <Callout tone={tone} title={<Sentence text={problem.message} />} {...rest}>
      <Sentence text={missingAdvice(problem) ?? ""} className="text-muted" />{" "}
      <code className="font-mono text-[11px] text-muted">{problem.code}</code>
    </Callout>
  );
}

/** Stands where a panel has nothing to show, and says why. */
export function Note({ text, ...rest }: ComponentProps<"p"> & { text: string }): ReactNode {
  return (
    <p className="flex gap-2 px-3 py-2.5 text-muted not-last:border-b" {...rest}>
      <Info className="mt-0.75 size-3.5 shrink-0" />
      <Sentence text={text} />
    </p>
  );
}

/** With a `label` it is a status line that screen readers announce; with none, only the icon. */
export function Spinner({ label }: { label?: ReactNode }): ReactNode {
  const icon = <LoaderCircle className="size-3.5 shrink-0 motion-safe:animate-spin" />;
  if (!label) return icon;
  return (
    <span role="status" className="inline-flex items-center gap-2 text-muted">
      {icon}
      {label}
    </span>
  );
}

export function ProgressBar({ label, value, max }: { label: string; value: number; max: number }): ReactNode {
  const percent = max > 0 ? Math.min(100, Math.round((100 * value) / max)) : 0;
  return (
    <div role="progressbar" aria-label={label} aria-valuenow={percent} className="h-1.5 w-full rounded-full bg-line">
      <div className="h-full rounded-full bg-accent transition-[width]" style={{ width: `${percent}%` }} />
    </div>
  );
}
