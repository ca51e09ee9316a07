import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { missingAdvice } from "@/lib/run/advice";
import { Sentence } from "./sentence";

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
