"use client";

import { Check, Copy, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, type ButtonLook } from "./button";

const STATES = {
  idle: { icon: Copy, announcement: "" },
  copied: { icon: Check, announcement: "Copied" },
  failed: { icon: X, announcement: "Could not copy" },
};

interface CopyButtonProps extends Omit<ButtonLook, "icon"> {
  text: string;
  label?: string;
  iconOnly?: boolean;
}

export function CopyButton({ text, label = "Copy", iconOnly, ...look }: CopyButtonProps): ReactNode {
  const [state, setState] = useState<keyof typeof STATES>("idle");

  async function copy(): Promise<void> {
    setState((await writeClipboard(text).catch(() => false)) ? "copied" : "failed");
    setTimeout(() => setState("idle"), 2000);
  }

  const { icon, announcement } = STATES[state];
  const unlabelled = iconOnly && ({ variant: "ghost", size: "sm", title: label, "aria-label": label } as const);
  return (
    <span className="relative inline-flex items-center gap-1.5">
      <Button icon={icon} onClick={copy} {...unlabelled} {...look}>
        {!iconOnly && label}
      </Button>
      <span aria-live="polite" className={state === "failed" ? "text-xs text-danger" : "sr-only"}>
        {announcement}
      </span>
    </span>
  );
}

async function writeClipboard(text: string): Promise<boolean> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text).then(() => true);
  // Plain http on a host other than localhost has no Clipboard API.
  const supply = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return copied;
}
