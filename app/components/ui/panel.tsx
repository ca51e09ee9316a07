import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

interface PanelProps extends Omit<ComponentProps<"section">, "title"> {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table or an editor that reaches the edges. */
  flush?: boolean;
}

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
