import clsx from "clsx";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";

interface FloatingPanelProps extends Popover.PopoverContentProps, Pick<Popover.PopoverProps, "open" | "onOpenChange"> {
  /** Names the panel for a screen reader. */
  label: string;
  /** The button that opens it. */
  trigger: ReactNode;
  flush?: boolean;
}

/** A card that floats beside its button. Without `open`, it opens and closes by itself. */
export function FloatingPanel(props: FloatingPanelProps): ReactNode {
  const { label, trigger, open, onOpenChange, flush, className, ...rest } = props;
  return (
    <Popover.Root open={open} onOpenChange={onOpenChange}>
      <Popover.Trigger asChild>{trigger}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={label}
          align="start"
          sideOffset={6}
          collisionPadding={12}
          className={clsx(
            "z-50 max-w-[calc(100vw-1.5rem)] rounded-lg border border-line-strong bg-surface shadow-lg outline-none",
            !flush && "space-y-2.5 p-3",
            className ?? "w-120",
          )}
          {...rest}
        />
      </Popover.Portal>
    </Popover.Root>
  );
}
