import clsx from "clsx";
import { Info, type LucideIcon, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { labelOf } from "@/lib/engine/change";
import type { TraceFile } from "@/lib/traces/trace-format";
import { Chevron } from "../ui/disclosure";
import { Segmented } from "../ui/form";
import { formatCount } from "../ui/format";
import { Sentence } from "../ui/notices";
import { useTabState } from "../ui/use-tab-state";

interface FileSectionProps {
  file: Omit<TraceFile, "diff">;
  /** Without `onToggle`, this is only how it starts. */
  isOpen: boolean;
  onToggle?: () => void;
  /** A tick box, ahead of the path. */
  tick?: ReactNode;
  badge: ReactNode;
  /** Buttons and counts, ahead of the sizes. */
  actions?: ReactNode;
  /** A line that stays in view with the path. */
  hint?: ReactNode;
  id?: string;
  /** The diff; only drawn while the file is open. */
  children: ReactNode;
}

/** One file of a change: its path, sizes, notes and warnings, and its diff on demand. */
export function FileSection(props: FileSectionProps): ReactNode {
  const { file, onToggle, tick, badge, actions, hint, id, children } = props;
  const [chosen, setChosen] = useState<boolean | null>(null);
  const isOpen = chosen ?? props.isOpen;
  const sizes = [file.bytes_before, file.bytes_after].map((bytes) => (bytes === null ? "none" : formatCount(bytes)));
  const remarks = (texts: string[], Icon: LucideIcon, colours: string): ReactNode =>
    [...new Set(texts)].map((text) => (
      <p key={text} className={clsx("flex gap-1.5 border-t px-3 py-1.5 text-xs wrap-anywhere", colours)}>
        <Icon className="mt-px size-3.5 shrink-0" />
        <Sentence text={text} />
      </p>
    ));
  return (
    <section id={id} aria-label={file.path} className="scroll-mt-6 [section+&]:border-t">
      <div className={clsx("bg-subtle px-3", isOpen && "sticky top-(--bars,2.75rem) z-10 -mb-px border-b")}>
        <div className="flex min-h-8 items-center gap-2">
          {tick}
          <button
            type="button"
            aria-expanded={isOpen}
            onClick={onToggle ?? (() => setChosen(!isOpen))}
            className="flex min-h-8 min-w-0 flex-1 items-center gap-1.5 py-1 text-left -outline-offset-2"
          >
            <Chevron isOpen={isOpen} />
            <span className="font-mono text-xs font-medium wrap-anywhere">{labelOf(file)}</span> {badge}
          </button>
          {actions}
          {(file.bytes_before ?? file.bytes_after) !== null && (
            <span className="shrink-0 pl-1 font-mono text-xs text-muted tabular-nums">{sizes.join(" → ")} bytes</span>
          )}
        </div>
        {hint && <p className="pb-1.5 text-xs text-muted">{hint}</p>}
      </div>
      {remarks(file.warnings, TriangleAlert, "bg-warning-soft text-warning")}
      {remarks(file.notes, Info, "text-muted")}
      {isOpen && <div className="border-t">{children}</div>}
    </section>
  );
}

const LAYOUTS = { side_by_side: "Side by side", inline: "Inline" };

export function LayoutChoice(): ReactNode {
  const [layout, setLayout] = useTabState("diff-layout", "side_by_side");
  return <Segmented label="Diff layout" options={LAYOUTS} value={layout} onChange={setLayout} />;
}

/** Whether two texts, given as such or by their sizes, are compared in one column: by the user's choice, or as one is empty. */
export function useIsInline(before: string | number | null, after: string | number | null): boolean {
  return useTabState("diff-layout", "side_by_side" as string)[0] === "inline" || !before || !after;
}
