import clsx from "clsx";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";

interface FloatingPanelProps {
  /** Names the panel for a screen reader. */
  label: string;
  /** The button that opens it. */
  trigger: ReactNode;
  isOpen: boolean;
  onOpenChange: (isOpen: boolean) => void;
  align?: "start" | "end";
  flush?: boolean;
  children: ReactNode;
}

export function FloatingPanel(props: FloatingPanelProps): ReactNode {
  const { label, trigger, isOpen, onOpenChange, align = "start", flush, children } = props;
  return (
    <Popover.Root open={isOpen} onOpenChange={onOpenChange}>
      <Popover.Trigger asChild>{trigger}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={label}
          align={align}
          sideOffset={6}
          collisionPadding={12}
          className={clsx(
            "z-50 w-[30rem] max-w-[calc(100vw-1.5rem)] rounded-lg border border-line-strong bg-surface shadow-lg outline-none",
            !flush && "space-y-2.5 p-3",
          )}
        >
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
