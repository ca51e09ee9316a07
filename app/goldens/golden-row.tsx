import { CircleCheck, CircleX, Play } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { ScriptedBadge } from "@/app/sessions/scripted-badge";
import type { CatalogueEntry } from "@/lib/goldens/catalogue";
import { DeleteButton, RenameButton } from "./file-buttons";
import { goldenHref, goldenLabel } from "./golden-href";
import { PinsBadges } from "./pins-badges";

interface GoldenRowProps {
  entry: CatalogueEntry;
  workspaceId: string;
  /** Null while others are being run. */
  onRun: (() => void) | null;
}

export function GoldenRow({ entry: { path, pins, last_result }, workspaceId, onRun }: GoldenRowProps): ReactNode {
  const golden = { workspaceId, path };
  return (
    <tr className="align-top">
      <td>
        <LastResult result={last_result} />
      </td>
      <td>
        <div className="flex h-5 items-center gap-2">
          <Link prefetch={false} href={goldenHref(path)} className="link truncate font-mono text-xs" title={path}>
            {goldenLabel(path)}
          </Link>
          {pins?.scripted && <ScriptedBadge />}
        </div>
        <div className="truncate text-xs text-muted" title={pins?.title}>
          {pins?.title}
        </div>
        {last_result?.reason && (
          <div className="line-clamp-2 text-xs text-danger wrap-anywhere">{last_result.reason}</div>
        )}
      </td>
      <td>
        {pins && <PinsBadges pins={pins} />}
        <div className="truncate font-mono text-[11px] leading-4 text-muted" title={pins?.paths.join("\n")}>
          {pins?.paths.join(", ")}
        </div>
      </td>
      <td>
        <div className="flex justify-end gap-0.5">
          <Button
            icon={Play}
            size="sm"
            variant="ghost"
            title="Run"
            aria-label={`Run ${goldenLabel(path)}`}
            aria-disabled={!onRun}
            onClick={onRun ?? undefined}
          />
          <RenameButton golden={golden} inList />
          <DeleteButton golden={golden} inList />
        </div>
      </td>
    </tr>
  );
}

function LastResult({ result }: { result: CatalogueEntry["last_result"] }): ReactNode {
  if (!result) return <span className="text-muted">Not run</span>;
  const Icon = result.ok ? CircleCheck : CircleX;
  return (
    <>
      <div className={`flex items-center gap-1.5 font-medium ${result.ok ? "text-success" : "text-danger"}`}>
        <Icon className="size-3.5" />
        {result.ok ? "Passes" : "Fails"}
      </div>
      <div className="pl-5 text-xs text-muted">
        <RelativeTime at={result.at} />
      </div>
    </>
  );
}
