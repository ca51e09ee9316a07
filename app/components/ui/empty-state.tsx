import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Page, PageHeader } from "./page-layout";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children?: ReactNode;
  actions?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, actions }: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-col items-center px-6 py-12 text-center">
      <span className="mb-3 grid size-10 place-items-center rounded-lg border bg-surface text-muted shadow-xs">
        <Icon className="size-5" strokeWidth={1.5} />
      </span>
      <p className="font-semibold">{title}</p>
      {children && <div className="mt-1 max-w-md text-muted">{children}</div>}
      {actions && <div className="mt-4 flex flex-wrap justify-center gap-2">{actions}</div>}
    </div>
  );
}

/** A whole page that has nothing to show. */
export function EmptyPage({ heading, ...state }: EmptyStateProps & { heading: string }): ReactNode {
  return (
    <Page width="narrow">
      <PageHeader title={heading} />
      <EmptyState {...state} />
    </Page>
  );
}
