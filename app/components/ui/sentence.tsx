import clsx from "clsx";
import type { ReactNode } from "react";

/** One of our own messages, with what it puts in backticks shown as code. Nothing else in it is markup. */
export function Sentence({ text, className }: { text: string; className?: string }): ReactNode {
  const parts = text.split(/`([^`\n]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} dir="ltr" className="rounded bg-ink/5 px-1 font-mono text-[0.92em]">
        {part}
      </code>
    ),
  );
  return <span className={clsx("whitespace-pre-wrap", className)}>{parts}</span>;
}
