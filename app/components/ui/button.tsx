import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { Spinner } from "./notices";

const VARIANTS = {
  primary: "border-transparent bg-accent text-on-accent shadow-xs hover:bg-accent/90",
  secondary: "border-line-strong bg-surface text-ink shadow-xs hover:bg-subtle",
  ghost: "border-transparent text-muted hover:bg-subtle hover:text-ink",
  danger: "border-danger/40 bg-surface text-danger shadow-xs hover:bg-danger-soft",
};

const SIZES = {
  sm: { labelled: "h-6 gap-1 px-2 text-xs", iconOnly: "size-6" },
  md: { labelled: "h-8 gap-1.5 px-3 text-sm", iconOnly: "size-8" },
};

export interface ButtonLook {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  /** With an icon and no children the button is square, and needs an `aria-label`. */
  icon?: LucideIcon;
}

/** A button's classes, for an element that must be something else, such as `<a download>`. */
export function buttonClass({ variant = "secondary", size = "md" }: ButtonLook = {}, iconOnly = false): string {
  return clsx("button", VARIANTS[variant], SIZES[size][iconOnly ? "iconOnly" : "labelled"]);
}

export type ButtonProps = ComponentProps<"button"> & ButtonLook & { busy?: boolean };

/** `busy` shows a spinner and disables the button. */
export function Button(props: ButtonProps): ReactNode {
  const { variant, size, icon: Icon, busy, disabled, className, children, ...rest } = props;
  const classes = clsx(buttonClass({ variant, size }, !children), className);
  return (
    <button type="button" disabled={disabled || busy} className={classes} {...rest}>
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** A link within the app. Every page is drawn on demand, so there is nothing to prefetch. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}

/** A link inside running text. */
export function TextLink({ className, ...rest }: ComponentProps<typeof Link>): ReactNode {
  return <Link className={clsx("link", className)} {...rest} />;
}

type LinkButtonProps = ComponentProps<typeof Link> & ButtonLook;

export function LinkButton({ variant, size, icon: Icon, className, children, ...rest }: LinkButtonProps): ReactNode {
  return (
    <Link className={clsx(buttonClass({ variant, size }, !children), className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
