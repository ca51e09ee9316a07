"use client";

import { Check, Pencil, Play, Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { Popover } from "radix-ui";
import { type ReactNode, useState, useTransition } from "react";
import { goldenHref, goldenLabel } from "@/app/components/links";
import { ActionButton } from "@/app/components/ui/action-button";
import { Button, type ButtonProps } from "@/app/components/ui/button";
import { FloatingPanel } from "@/app/components/ui/floating-panel";
import { Field, Input } from "@/app/components/ui/form";
import { useRequest } from "@/app/components/ui/use-request";
import { Form } from "@/app/settings/form";
import { acceptNewResult, type GoldenRef, remove, rename } from "./actions";

interface FileButtonProps {
  golden: GoldenRef;
  /** In the list the button is an icon. On the golden's own page it has a label, and the address must follow. */
  inList?: boolean;
}

/** How the cards of the goldens' buttons look. */
export const CARD = { align: "end", className: "w-80 wrap-anywhere" } as const;

export function lookInList(verb: string, path: string): ButtonProps {
  return { size: "sm", variant: "ghost", title: verb, "aria-label": `${verb} ${goldenLabel(path)}` };
}

export function RenameButton({ golden, inList }: FileButtonProps): ReactNode {
  const router = useRouter();
  const { busy, problem, send, clear } = useRequest<string>();
  // Null while the card is closed.
  const [name, setName] = useState<string | null>(null);
  const toggle = (isOpen: boolean): void =>
    setName(isOpen ? goldenLabel(golden.path).replace(/^(.*\/)?(\d+_)?/, "") : null);
  const follow = (path: string): void => {
    setName(null);
    if (inList) router.refresh();
    else router.replace(goldenHref(path));
  };
  const look = inList ? lookInList("Rename", golden.path) : { children: "Rename" };
  const trigger = <Button icon={Pencil} {...look} onClick={clear} />;
  return (
    <FloatingPanel {...CARD} label="Rename the golden" trigger={trigger} open={name !== null} onOpenChange={toggle}>
      <Form className="space-y-2" onSubmit={() => send(() => rename(golden, name ?? ""), follow)}>
        <Field label="Name" hint="It keeps its number." error={problem?.message}>
          <Input required value={name ?? ""} onChange={({ target }) => setName(target.value)} />
        </Field>
        <Answers>
          <Button type="submit" size="sm" variant="primary" busy={busy}>
            Rename
          </Button>
        </Answers>
      </Form>
    </FloatingPanel>
  );
}

export function DeleteButton({ golden, inList }: FileButtonProps): ReactNode {
  const router = useRouter();
  const leave = (): void => (inList ? router.refresh() : router.replace("/goldens"));
  const look = inList ? lookInList("Delete", golden.path) : { children: "Delete" };
  return (
    <FloatingPanel {...CARD} label="Delete the golden" trigger={<Button icon={Trash2} {...look} />}>
      <p>
        Delete <span className="font-mono text-xs">{golden.path}</span>? Undo does not bring it back.
      </p>
      <Answers>
        <ActionButton size="sm" variant="danger" action={() => remove(golden)} onDone={leave}>
          Delete
        </ActionButton>
      </Answers>
    </FloatingPanel>
  );
}

/** The last row of a card: a button that closes it, and any other. */
export function Answers({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-wrap justify-end gap-1.5">
      <Popover.Close asChild>
        <Button size="sm">{children ? "Cancel" : "Close"}</Button>
      </Popover.Close>
      {children}
    </div>
  );
}

/** Drawing the page runs its golden, so this only draws it again. */
export function RunButton(): ReactNode {
  const router = useRouter();
  const [busy, startTransition] = useTransition();
  return (
    <Button icon={Play} busy={busy} onClick={() => startTransition(router.refresh)}>
      Run
    </Button>
  );
}

export function AcceptButton({ golden }: { golden: GoldenRef }): ReactNode {
  const router = useRouter();
  const title = "Rewrites the golden to expect today's result, and drops the inputs that the run no longer takes";
  return (
    <div className="flex max-w-80 flex-wrap justify-end gap-1.5">
      <ActionButton icon={Check} title={title} action={() => acceptNewResult(golden)} onDone={router.refresh}>
        Accept the new result
      </ActionButton>
    </div>
  );
}
