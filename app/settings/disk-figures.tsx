import type { ReactNode } from "react";
import { formatBytes, plural } from "@/app/components/ui/format";
import { diskUse } from "@/lib/traces/disk-use";
import type { Workspace } from "@/lib/workspace/workspace";

export async function DiskFigures({ workspace }: { workspace: Workspace }): Promise<ReactNode> {
  const { traces, objects, undo, sessions, otherBytes } = await diskUse(workspace);
  const inside = workspace.dataFolder;
  const outside = workspace.stateFolder;
  const figures = [
    { name: "Traces", bytes: traces.bytes, detail: plural(traces.count, "file"), folder: inside },
    { name: "Snapshots and prompts", bytes: objects.bytes, detail: plural(objects.count, "object"), folder: inside },
    { name: "Undo history", bytes: undo.bytes, detail: plural(undo.count, "change"), folder: outside },
    { name: "Sessions", bytes: sessions.bytes, detail: plural(sessions.count, "session"), folder: outside },
    { name: "Indexes and the rest", bytes: otherBytes, detail: "not pruned", folder: outside },
  ];
  return (
    <dl className="grid grid-cols-5 gap-4">
      {figures.map(({ name, bytes, detail, folder }) => (
        <div key={name} title={`In ${folder}`}>
          <dt className="text-xs text-muted">{name}</dt>
          <dd className="text-base font-semibold tabular-nums">{formatBytes(bytes)}</dd>
          <dd className="text-xs text-muted">{detail}</dd>
        </div>
      ))}
    </dl>
  );
}
