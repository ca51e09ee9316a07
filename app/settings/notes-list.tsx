import type { ReactNode } from "react";
import { daysLeft, readNotes } from "@/lib/research/notes";
import type { Workspace } from "@/lib/workspace/workspace";
import { NoteItem } from "./note-item";
import { RefusalCallout } from "./save-form";

/** The workspace's notes, the newest first. */
export function NotesList({ workspace }: { workspace: Workspace }): ReactNode {
  const notes = readNotes(workspace);
  if (!notes.ok) return <RefusalCallout result={notes} />;
  if (notes.value.length === 0) {
    return (
      <p className="text-muted">
        No notes yet. Start a message with <code className="font-mono text-xs text-ink">online:</code> in a session,
        then choose “Keep as a note” under the answer.
      </p>
    );
  }
  return (
    <div className="divide-y *:py-3 *:first:pt-0 *:last:pb-0">
      {notes.value
        .toSorted((a, b) => b.created_at - a.created_at)
        .map((note) => (
          <NoteItem key={note.id} workspaceId={workspace.id} note={note} daysLeft={daysLeft(note)} />
        ))}
    </div>
  );
}
