// Ways to keep details out of sight until they are wanted.
import clsx from "clsx";
import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { plural } from "./format";

export function Chevron({ isOpen }: { isOpen: boolean }): ReactNode {
  return <ChevronRight className={clsx("size-3.5 shrink-0 text-muted transition-transform", isOpen && "rotate-90")} />;
}

const TOGGLE = "flex min-h-8 max-w-full items-center gap-1.5 px-3 text-left text-xs -outline-offset-2";

interface DisclosureProps {
  icon?: LucideIcon;
  summary: ReactNode;
  isWarning?: boolean;
  /** Holds until the user opens or closes it. */
  opensItself?: boolean;
  /** Only drawn while it is open. */
  children: ReactNode;
}

/** A quiet button that opens some details. In a wrapping flex row, several share a line, and what they open comes below. */
export function Disclosure({ icon: Icon, summary, isWarning, opensItself, children }: DisclosureProps): ReactNode {
  const [chosen, setChosen] = useState<boolean | null>(null);
  const isOpen = chosen ?? opensItself ?? false;
  return (
    <>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setChosen(!isOpen)}
        className={clsx(TOGGLE, isWarning ? "text-warning" : "text-muted hover:text-ink")}
      >
        <Chevron isOpen={isOpen} />
        {Icon && <Icon className="size-3.5 shrink-0" />}
        {summary}
      </button>
      {isOpen && <div className="order-last w-full px-3 pb-2.5">{children}</div>}
    </>
  );
}

/** The `first` few of its children, and a button that shows the rest. */
export function ShowMore({ first, noun, children }: { first: number; noun: string; children: ReactNode[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (showsAll || children.length <= first) return children;
  return [
    ...children.slice(0, first),
    <Button key="more" size="sm" className="mx-3 my-1.5" onClick={() => setShowsAll(true)}>
      Show {plural(children.length - first, `more ${noun}`)}
    </Button>,
  ];
}
