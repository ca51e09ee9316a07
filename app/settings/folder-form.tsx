"use client";

import { FolderOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Input } from "@/app/components/ui/form";
import { useRequest } from "@/app/components/ui/use-request";
import { openFolder } from "./actions";
import { RefusalCallout } from "./save-form";

export function FolderForm({ root }: { root: string }): ReactNode {
  const [folder, setFolder] = useState("");
  const request = useRequest<void>();
  return (
    <form
      aria-label="Open another folder"
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        request.send(
          () => openFolder(folder),
          () => setFolder((now) => (now === folder ? "" : now)),
        );
      }}
    >
      <div className="grid grid-cols-[11rem_minmax(0,1fr)] items-center gap-x-4 gap-y-2">
        <span className="font-medium">Open now</span>
        <output className="font-mono text-xs wrap-anywhere">{root}</output>
        <label htmlFor="folder" className="font-medium">
          Another folder
        </label>
        <div className="flex gap-2">
          <Input
            id="folder"
            className="flex-1 font-mono text-xs placeholder:italic"
            placeholder="~/code/my-project"
            spellCheck={false}
            value={folder}
            onChange={({ target }) => setFolder(target.value)}
          />
          <Button type="submit" icon={FolderOpen} busy={request.busy} disabled={folder.trim() === ""}>
            Open
          </Button>
        </div>
      </div>
      <RefusalCallout result={request.result} />
    </form>
  );
}
