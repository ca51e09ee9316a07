"use client";

import { Pencil, Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Field, Input } from "@/app/components/ui/form";
import { useRequest } from "@/app/components/ui/use-request";
import { type GoldenRef, remove, rename } from "./actions";
import { goldenHref, goldenLabel } from "./golden-href";
import { PopoverCard } from "./popover-card";

interface FileButtonProps {
  golden: GoldenRef;
  /** In the list the button is an icon. On the golden's own page it has a label, and the address must follow. */
  inList?: boolean;
}

export function RenameButton({ golden, inList = false }: FileButtonProps): ReactNode {
  const router = useRouter();
  const request = useRequest<string>();
  const [open, setOpen] = useState(false);

  function submit(name: string): void {
    request.send(
      async () => {
        const renamed = await rename(golden, name);
        if (renamed.ok && inList) router.refresh();
        else if (renamed.ok) router.replace(goldenHref(renamed.value));
        return renamed;
      },
      () => setOpen(false),
    );
  }

  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button icon={Pencil} {...lookOf("Rename", golden, inList)} onClick={request.clear} />
      </Popover.Trigger>
      <PopoverCard label="Rename the golden">
        <form
          className="space-y-2"
          onSubmit={(event) => {
            event.preventDefault();
            submit(String(new FormData(event.currentTarget).get("name")));
          }}
        >
          <Field
            label="Name"
            hint="It keeps its number."
            error={request.result?.ok === false && request.result.message}
          >
            <Input name="name" required defaultValue={goldenLabel(golden.path).replace(/^(.*\/)?(\d+_)?/, "")} />
          </Field>
          <Answers>
            <Button type="submit" size="sm" variant="primary" busy={request.busy}>
              Rename
            </Button>
          </Answers>
        </form>
      </PopoverCard>
    </Popover.Root>
  );
}

export function DeleteButton({ golden, inList = false }: FileButtonProps): ReactNode {
  const router = useRouter();
  const { busy, result, send, clear } = useRequest<void>();
  const leave = (): void => (inList ? router.refresh() : router.replace("/goldens"));
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button icon={Trash2} {...lookOf("Delete", golden, inList)} onClick={clear} />
      </Popover.Trigger>
      <PopoverCard label="Delete the golden">
        <p>
          Delete <span className="font-mono text-xs">{golden.path}</span>? Undo does not bring it back.
        </p>
        {result?.ok === false && (
          <p role="alert" className="text-xs text-danger">
            {result.message}
          </p>
        )}
        <Answers>
          <Button size="sm" variant="danger" busy={busy} onClick={() => send(() => remove(golden), leave)}>
            Delete
          </Button>
        </Answers>
      </PopoverCard>
    </Popover.Root>
  );
}

function lookOf(verb: string, { path }: GoldenRef, inList: boolean): Parameters<typeof Button>[0] {
  if (!inList) return { children: verb };
  return { size: "sm", variant: "ghost", title: verb, "aria-label": `${verb} ${goldenLabel(path)}` };
}

function Answers({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex justify-end gap-1.5">
      <Popover.Close asChild>
        <Button size="sm">Cancel</Button>
      </Popover.Close>
      {children}
    </div>
  );
}
