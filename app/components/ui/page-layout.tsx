// The boxes that a page is made of.
import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

interface Heading {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

const WIDTHS = { narrow: "max-w-4xl", wide: "max-w-7xl", full: "" };

/** A page's margins, and the gaps between its parts. */
export function Page({ width = "wide", children }: { width?: keyof typeof WIDTHS; children: ReactNode }): ReactNode {
  return <div className={clsx("mx-auto flex w-full flex-1 flex-col gap-4 px-5 py-4", WIDTHS[width])}>{children}</div>;
}

/** Holds the page's `h1`. */
export function PageHeader({ title, description, actions }: Heading): ReactNode {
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

/** `flush` leaves out the padding, for a table or an editor that reaches the edges. */
type PanelProps = Omit<ComponentProps<"section">, "title"> & Heading & { flush?: boolean };

/** A box that scrolls, which the keyboard must be able to reach. */
export function Scroller({ className, ...rest }: ComponentProps<"section">): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari gives a box that scrolls no focus by itself.
  return <section tabIndex={0} className={clsx("overflow-y-auto -outline-offset-2", className)} {...rest} />;
}

/** A bordered card. Its title is an `h2`. */
export function Panel({ title, description, actions, flush, className, children, ...rest }: PanelProps): ReactNode {
  return (
    <section className={clsx("min-w-0 rounded-lg border bg-surface", flush && "overflow-clip", className)} {...rest}>
      {title && (
        <div className="flex min-h-10 flex-wrap items-center gap-x-3 gap-y-1 px-3 py-1.5 not-last:border-b">
          <h2 className="flex min-w-0 items-center gap-2 font-semibold">{title}</h2>
          {description && <div className="min-w-0 text-xs text-muted">{description}</div>}
          {actions && <div className="ml-auto flex flex-wrap items-center gap-1.5">{actions}</div>}
        </div>
      )}
      {flush ? children : children && <div className="p-3">{children}</div>}
    </section>
  );
}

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
