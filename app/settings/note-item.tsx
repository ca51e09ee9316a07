"use client";

import { Pencil, Pin, PinOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ActionButton } from "@/app/components/ui/action-button";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Field, Textarea } from "@/app/components/ui/form";
import { plural } from "@/app/components/ui/format";
import { ExternalLink, Markdown } from "@/app/components/ui/markdown";
import type { Result } from "@/lib/protocol/result";
import type { Note } from "@/lib/research/notes";
import { editNote, removeNote } from "./actions";
import { DeleteButton, SaveForm, SMALL, splitList, TextField, type Texts, useDraft } from "./form";

interface NoteItemProps {
  workspaceId: string;
  note: Note;
  /** Null for a pinned note. */
  daysLeft: number | null;
}

export function NoteItem(props: NoteItemProps): ReactNode {
  const { workspaceId, note, daysLeft } = props;
  const [isEditing, setIsEditing] = useState(false);
  if (isEditing) return <NoteEditor {...props} close={() => setIsEditing(false)} />;

  const togglePin = (): Promise<Result<void>> => editNote(workspaceId, note.id, { pinned: !note.pinned });
  return (
    <article aria-label={note.topic} className="space-y-1.5">
      <div className="flex flex-wrap items-center gap-1">
        <div className="flex flex-1 items-center gap-2">
          <h3 className="min-w-0 font-medium wrap-anywhere">{note.topic}</h3>
          {daysLeft === null && <Badge tone="accent">pinned</Badge>}
          {daysLeft === 0 && <Badge tone="warning">expired</Badge>}
          <span className="shrink-0 text-xs text-muted">
            {daysLeft ? `${plural(daysLeft, "day")} left · ` : ""}used {plural(note.usage_count, "time")}
          </span>
        </div>
        <ActionButton {...SMALL} icon={note.pinned ? PinOff : Pin} action={togglePin}>
          {note.pinned ? "Unpin" : "Pin"}
        </ActionButton>
        <Button {...SMALL} icon={Pencil} onClick={() => setIsEditing(true)}>
          Edit
        </Button>
        <DeleteButton {...SMALL} action={() => removeNote(workspaceId, note.id)} />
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
    </article>
  );
}

function NoteEditor({ workspaceId, note, close }: NoteItemProps & { close: () => void }): ReactNode {
  const { id, topic, tags, content_md } = note;
  const save = ({ tags: typed, ...texts }: Texts): Promise<Result<void>> =>
    editNote(workspaceId, id, typed === undefined ? texts : { ...texts, tags: splitList(typed) });
  const draft = useDraft({ topic, tags: tags.join(", "), content_md }, save, close);
  return (
    <SaveForm label={`Edit ${topic}`} draft={draft}>
      <div className="grid grid-cols-2 gap-3">
        <TextField label="Topic" autoFocus {...draft.bind("topic")} />
        <TextField label="Tags, separated by commas" {...draft.bind("tags")} />
      </div>
      <Field label="Text, in Markdown">
        <Textarea rows={6} {...draft.bind("content_md")} />
      </Field>
    </SaveForm>
  );
}
