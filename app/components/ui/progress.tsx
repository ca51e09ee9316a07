import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

/** With a `label` it is a status line that screen readers announce; with none, only the icon. */
export function Spinner({ label }: { label?: ReactNode }): ReactNode {
  const icon = <LoaderCircle className="size-3.5 shrink-0 motion-safe:animate-spin" />;
  if (!label) return icon;
  return (
    <span role="status" className="inline-flex items-center gap-2 text-muted">
      {icon}
      {label}
    </span>
  );
}

export function ProgressBar({ label, value, max }: { label: string; value: number; max: number }): ReactNode {
  const percent = max > 0 ? Math.min(100, Math.round((100 * value) / max)) : 0;
  return (
    <div role="progressbar" aria-label={label} aria-valuenow={percent} className="h-1.5 w-full rounded-full bg-line">
      <div className="h-full rounded-full bg-accent transition-[width]" style={{ width: `${percent}%` }} />
    </div>
  );
}
