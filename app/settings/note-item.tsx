"use client";

import { Pencil, Pin, PinOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Field, Input, Textarea } from "@/app/components/ui/form";
import { plural } from "@/app/components/ui/format";
import { ExternalLink, Markdown } from "@/app/components/ui/markdown";
import { useRequest } from "@/app/components/ui/use-request";
import type { Note, NoteEdit } from "@/lib/research/notes";
import { editNote, removeNote } from "./actions";
import { DeleteButton } from "./delete-button";
import { RefusalCallout, SaveForm, useUnlessRetyped } from "./save-form";
import { splitList } from "./split-list";

interface NoteItemProps {
  workspaceId: string;
  note: Note;
  /** Null for a pinned note. */
  daysLeft: number | null;
}

export function NoteItem({ workspaceId, note, daysLeft }: NoteItemProps): ReactNode {
  const [isEditing, setIsEditing] = useState(false);
  const request = useRequest<void>();
  if (isEditing) return <NoteEditor workspaceId={workspaceId} note={note} onDone={() => setIsEditing(false)} />;

  const togglePin = (): void => request.send(() => editNote(workspaceId, note.id, { pinned: !note.pinned }));
  const small = { size: "sm", variant: "ghost" } as const;
  return (
    <article aria-label={note.topic} className="space-y-1.5">
      <div className="flex items-center gap-2">
        <h3 className="min-w-0 font-medium wrap-anywhere">{note.topic}</h3>
        {daysLeft === null && <Badge tone="accent">pinned</Badge>}
        {daysLeft === 0 && <Badge tone="warning">expired</Badge>}
        <span className="shrink-0 text-xs text-muted">
          {daysLeft ? `${plural(daysLeft, "day")} left · ` : ""}used {plural(note.usage_count, "time")}
        </span>
        <div className="ml-auto flex shrink-0 items-center gap-1">
          <Button {...small} icon={note.pinned ? PinOff : Pin} onClick={togglePin}>
            {note.pinned ? "Unpin" : "Pin"}
          </Button>
          <Button {...small} icon={Pencil} onClick={() => setIsEditing(true)}>
            Edit
          </Button>
          <DeleteButton busy={request.busy} onDelete={() => request.send(() => removeNote(workspaceId, note.id))} />
        </div>
      </div>
      <Markdown>{note.content_md}</Markdown>
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 text-xs wrap-anywhere">
        {[...new Set(note.tags)].map((tag) => (
          <Badge key={tag}>{tag}</Badge>
        ))}
        {[...new Map(note.sources.map(({ url, title }) => [url, title]))].map(([url, title]) => (
          <ExternalLink key={url} href={url}>
            {title || url}
          </ExternalLink>
        ))}
      </div>
      <RefusalCallout result={request.result} />
    </article>
  );
}

function NoteEditor({
  workspaceId,
  note,
  onDone,
}: Omit<NoteItemProps, "daysLeft"> & { onDone: () => void }): ReactNode {
  const [edit, setEdit] = useState<NoteEdit>({});
  const closeIfSaved = useUnlessRetyped(edit, onDone);
  const request = useRequest<void>();
  const change = (more: NoteEdit): void => setEdit({ ...edit, ...more });
  return (
    <SaveForm
      label={`Edit ${note.topic}`}
      request={request}
      changed
      onSave={() => request.send(() => editNote(workspaceId, note.id, edit), closeIfSaved)}
      onRevert={onDone}
    >
      <div className="grid grid-cols-2 gap-3">
        <Field label="Topic">
          <Input autoFocus defaultValue={note.topic} onChange={({ target }) => change({ topic: target.value })} />
        </Field>
        <Field label="Tags, separated by commas">
          <Input
            defaultValue={note.tags.join(", ")}
            onChange={({ target }) => change({ tags: splitList(target.value) })}
          />
        </Field>
      </div>
      <Field label="Text, in Markdown">
        <Textarea
          rows={6}
          defaultValue={note.content_md}
          onChange={({ target }) => change({ content_md: target.value })}
        />
      </Field>
    </SaveForm>
  );
}
