"use client";

import { Upload, X } from "lucide-react";
import { createContext, type DragEvent, type ReactNode, use, useRef, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout, ProblemCallout } from "@/app/components/ui/callout";
import { formatCount, plural } from "@/app/components/ui/format";
import { ProgressBar } from "@/app/components/ui/progress";
import { Sentence } from "@/app/components/ui/sentence";
import { isErrorCode } from "@/lib/protocol/error-codes";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import type { ImportReport } from "@/lib/traces/import/import-report";
import { describeRejected } from "./rejected-lines";

interface Job {
  id: number;
  file: File;
  sent: number;
  result: Result<ImportReport> | null;
}

interface Imports {
  jobs: Job[];
  start: (files: File[]) => void;
  dismiss: (job: Job) => void;
}

const FIELDS = "Each line is an edit: {path, file, before, after}";
const WHAT_TO_DROP = `${FIELDS}. Trace files need no import: copy them into \`.papa-yu/traces\`.`;

const ImportsContext = createContext<Imports>({ jobs: [], start: () => {}, dismiss: () => {} });

/** Imports files of another agent's edits that are dropped anywhere on it. */
export function ImportZone({ children }: { children: ReactNode }): ReactNode {
  const [jobs, setJobs] = useState<Job[]>([]);
  const [isOver, setIsOver] = useState(false);
  const lastId = useRef(0);

  async function start(files: File[]): Promise<void> {
    for (const file of files) {
      const id = ++lastId.current;
      const update = (change: Partial<Job>): void =>
        setJobs((all) => all.map((job) => (job.id === id ? { ...job, ...change } : job)));
      setJobs((all) => [...all, { id, file, sent: 0, result: null }]);
      update({ result: await uploadEdits(file, (sent) => update({ sent })) });
    }
  }
  const dismiss = ({ id }: Job): void => setJobs((all) => all.filter((job) => job.id !== id));

  const dragging = {
    onDragOver(event: DragEvent): void {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      setIsOver(true);
    },
    onDragLeave: (): void => setIsOver(false),
    onDrop(event: DragEvent): void {
      if (event.dataTransfer.files.length > 0) event.preventDefault();
      setIsOver(false);
      start([...event.dataTransfer.files]);
    },
  };

  return (
    <ImportsContext value={{ jobs, start, dismiss }}>
      <div className="flex flex-1 flex-col gap-3" {...dragging}>
        {children}
        {isOver && (
          <div className="pointer-events-none fixed inset-3 top-14 z-30 grid place-content-center gap-1 rounded-xl border-2 border-dashed border-accent bg-surface/90 text-center">
            <p className="text-base font-semibold">Drop a JSON Lines file to import it</p>
            <p className="text-muted">{FIELDS}</p>
          </div>
        )}
      </div>
    </ImportsContext>
  );
}

export function ImportButton(): ReactNode {
  const { start } = use(ImportsContext);
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} title={`Import another agent's edits. ${FIELDS}`} onClick={() => picker.current?.click()}>
        Import
      </Button>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          start([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

export function ImportProgress(): ReactNode {
  const { jobs, dismiss } = use(ImportsContext);
  return jobs.map((job) => {
    const { id, file, sent, result } = job;
    const close = <Button icon={X} size="sm" variant="ghost" aria-label="Dismiss" onClick={() => dismiss(job)} />;
    if (!result) {
      return (
        <Callout key={id} title={`Importing ${file.name}…`}>
          <ProgressBar label="Import" value={sent} max={file.size} />
        </Callout>
      );
    }
    if (!result.ok) return <ProblemCallout key={id} problem={result} actions={close} />;
    return <Report key={id} name={file.name} report={result.value} actions={close} />;
  });
}

function Report({ name, report, actions }: { name: string; report: ImportReport; actions: ReactNode }): ReactNode {
  const { imported, failed, skipped, rejected_count } = report;
  const hasNoEdit = imported + skipped === 0;
  const details = [...describeRejected(report), ...(hasNoEdit ? [WHAT_TO_DROP] : [])];
  const sentences = [
    `${name}: imported ${plural(imported, "edit")}${failed > 0 ? `, ${formatCount(failed)} of them failing` : ""}.`,
    skipped > 0 && `Skipped ${formatCount(skipped)} already here.`,
    rejected_count > 0 && `${plural(rejected_count, "line")} could not be read.`,
  ];
  return (
    <Callout
      tone={rejected_count > 0 || hasNoEdit ? "warning" : "success"}
      title={sentences.filter(Boolean).join(" ")}
      actions={actions}
    >
      {details.map((detail) => (
        <p key={detail} className="text-xs text-muted">
          <Sentence text={detail} />
        </p>
      ))}
    </Callout>
  );
}

/** Sends a file to be imported. The server reads as it works, so the share that is sent is the share that is done. */
function uploadEdits(file: File, onProgress: (sentBytes: number) => void): Promise<Result<ImportReport>> {
  return new Promise((resolve) => {
    // fetch can't tell how much of a body has gone.
    const request = new XMLHttpRequest();
    request.open("POST", "/api/import");
    request.responseType = "json";
    request.upload.addEventListener("progress", ({ loaded }) => onProgress(loaded));
    request.addEventListener("loadend", () => {
      if (request.status === 200) return resolve(succeed(request.response));
      const { error_code = "", error_message = "" }: Record<string, string> = request.response ?? {};
      const lost = "The file did not reach the server whole. Importing it again is safe.";
      resolve(isErrorCode(error_code) ? refuse(error_code, error_message) : refuse("ERR_IO", lost));
    });
    request.send(file);
  });
}
