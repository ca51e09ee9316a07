"use client";

import { ScanSearch, Upload, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { queryHref } from "@/app/components/links";
import { Button, type ButtonProps, TextLink } from "@/app/components/ui/button";
import { formatCount, plural } from "@/app/components/ui/format";
import { Callout, ProblemCallout, ProgressBar, Sentence, Spinner } from "@/app/components/ui/notices";
import { describeRejected, importNotes } from "@/lib/agents/import/describe-import";
import { dismissImport, type Import, importFiles, importPlace, useImports } from "./imports";

const whatToDrop = (agents: string): string => `A log of ${agents}, or JSON Lines of {path, file, before, after}`;

const WHY_NOTHING: Record<Import["kind"], (agents: string) => string> = {
  file: (agents) => `${whatToDrop(agents)} can be imported, and so can traces.`,
  folder: () => "The folder holds no agent's log, no trace and no file of edits.",
  agents: (agents) =>
    `No log of ${agents} tells of a session in this folder. Open the project that the agent worked in, or drop a log here.`,
};

interface InWorkspace {
  workspaceId: string;
}

/**
 * Imports what is dropped anywhere on the page, and shows how each import went. `agents` are their titles: their table
 * can't be loaded in a browser.
 */
export function ImportZone({ workspaceId, agents }: InWorkspace & { agents: string }): ReactNode {
  const imports = useImports().filter((entry) => entry.workspaceId === workspaceId);
  const [isOver, setIsOver] = useState(false);

  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", take: (transfer: DataTransfer) => void = () => {}): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        setIsOver(type === "dragover");
        take(event.dataTransfer);
      };
      window.addEventListener(type, listener, { signal: listening.signal });
    };
    on("dragover");
    on("dragleave");
    on("drop", ({ items }) => {
      const dropped = [...items].flatMap((item) => {
        const entry = item.webkitGetAsEntry();
        return entry?.isDirectory ? (entry as FileSystemDirectoryEntry) : (item.getAsFile() ?? []);
      });
      importFiles(workspaceId, dropped);
    });
    return () => listening.abort();
  }, [workspaceId]);

  return (
    <>
      {imports.map((entry) => (
        <ImportStatus key={entry.id} entry={entry} agents={agents} />
      ))}
      {isOver && (
        <div className="pointer-events-none fixed inset-3 top-14 z-30 grid place-content-center gap-1 rounded-xl border-2 border-dashed border-accent bg-surface/90 text-center">
          <p className="text-base font-semibold">Drop a file or a folder to import it</p>
          <p className="text-muted">{whatToDrop(agents)}</p>
        </div>
      )}
    </>
  );
}

const PLACE_BUTTONS = {
  agents: { icon: ScanSearch, title: "Import this folder's sessions, from where the coding agents keep their logs" },
  folder: {},
};

type PlaceButtonProps = InWorkspace & ButtonProps & { kind: keyof typeof PLACE_BUTTONS };

/** Imports the agents' logs, or the open folder. Nothing outside the workspace is read until it is pressed. */
export function ImportPlaceButton({ workspaceId, kind, ...look }: PlaceButtonProps): ReactNode {
  const isBusy = useImports().some((entry) => entry.kind === kind && !entry.result);
  return <Button busy={isBusy} onClick={() => importPlace(workspaceId, kind)} {...PLACE_BUTTONS[kind]} {...look} />;
}

export function ImportButtons({ workspaceId }: InWorkspace): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <ImportPlaceButton workspaceId={workspaceId} kind="agents">
        Agents' logs
      </ImportPlaceButton>
      <Button icon={Upload} title={whatToDrop("a coding agent")} onClick={() => picker.current?.click()}>
        Import
      </Button>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          importFiles(workspaceId, [...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

function ImportStatus({ entry, agents }: { entry: Import; agents: string }): ReactNode {
  const { name, sent, size, result } = entry;
  if (!result) {
    const cancel = (
      <Button size="sm" title="What is imported so far stays" onClick={() => dismissImport(entry)}>
        Cancel
      </Button>
    );
    return (
      <Callout title={`${name}: importing…`} actions={cancel}>
        {size > 0 ? <ProgressBar label="Import" value={sent} max={size} /> : <Spinner label="Looking for logs" />}
      </Callout>
    );
  }
  const close = <Button icon={X} size="sm" variant="ghost" aria-label="Dismiss" onClick={() => dismissImport(entry)} />;
  if (!result.ok) return <ProblemCallout problem={result} actions={close} />;

  const report = result.value;
  const { imported, failed, damaged, skipped, rejected_count, logs, unreadable } = report;
  const hasNothing = imported + skipped + Object.keys(logs).length === 0;
  const details = [
    ...describeRejected(report),
    ...importNotes(report),
    ...(hasNothing ? [WHY_NOTHING[entry.kind](agents)] : []),
  ];
  const sentences = [
    `${name}: imported ${plural(imported, "edit")}${failed > 0 ? `, ${formatCount(failed)} of them failing` : ""}.`,
    skipped > 0 && `Skipped ${formatCount(skipped)} already here.`,
    rejected_count > 0 && `${plural(rejected_count, "line")} could not be read.`,
  ];
  const link = (href: string, text: string): ReactNode => (
    <TextLink href={href} className="mx-1.5 whitespace-nowrap">
      {text}
    </TextLink>
  );
  return (
    <Callout
      tone={rejected_count + unreadable.length > 0 || hasNothing ? "warning" : "success"}
      title={sentences.filter(Boolean).join(" ")}
      actions={
        <>
          {failed > 0 && link(queryHref("/traces", "outcome:failed"), "See the misses")}
          {damaged > 0 && link(queryHref("/traces", "damage:*"), "See the damage")}
          {imported > 0 && Object.keys(logs).length > 0 && link("/?sort=trouble", "See the sessions")}
          {close}
        </>
      }
    >
      {details.map((detail) => (
        <p key={detail} className="text-xs text-muted">
          <Sentence text={detail} />
        </p>
      ))}
    </Callout>
  );
}
