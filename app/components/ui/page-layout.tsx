import clsx from "clsx";
import type { ReactNode } from "react";

const WIDTHS = { narrow: "max-w-4xl", wide: "max-w-7xl", full: "" };

/** A page's margins, and the gaps between its parts. */
export function Page({ width = "wide", children }: { width?: keyof typeof WIDTHS; children: ReactNode }): ReactNode {
  return <div className={clsx("mx-auto flex w-full flex-1 flex-col gap-4 px-5 py-4", WIDTHS[width])}>{children}</div>;
}

interface PageHeaderProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

/** Holds the page's `h1`. */
export function PageHeader({ title, description, actions }: PageHeaderProps): ReactNode {
  return (
    <div className="flex min-h-8 flex-wrap items-center gap-x-4 gap-y-2">
      <div className="min-w-0 flex-1 basis-80">
        <h1 className="text-base font-semibold tracking-tight wrap-anywhere">{title}</h1>
        {description && <div className="mt-0.5 text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}
