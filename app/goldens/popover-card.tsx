import { Popover } from "radix-ui";
import type { ReactNode, SyntheticEvent } from "react";

/** For a control in a row that opens something on a click or on Enter. */
export function keepFromRow(event: SyntheticEvent): void {
  event.stopPropagation();
}

/** The card of a `Popover.Root`. */
export function PopoverCard({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Popover.Portal>
      <Popover.Content
        align="end"
        sideOffset={4}
        collisionPadding={8}
        aria-label={label}
        className="z-50 w-80 space-y-2 rounded-lg border bg-surface p-3 shadow-lg wrap-anywhere"
        onClick={keepFromRow}
        onKeyDown={keepFromRow}
      >
        {children}
      </Popover.Content>
    </Popover.Portal>
  );
}
