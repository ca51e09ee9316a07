"use client";

import type { ReactNode } from "react";
import type { Result } from "@/lib/protocol/result";
import { Button, type ButtonProps } from "./button";
import { ProblemCallout } from "./notices";
import { useRequest } from "./use-request";

export interface ActionButtonProps<Value> extends ButtonProps {
  action: () => Promise<Result<Value>>;
  onDone?: (value: Value) => void;
}

/** Calls a server action, and spins meanwhile. Put it in a wrapping flex row: a refusal takes the row's last line. */
export function ActionButton<Value>({ action, onDone, ...rest }: ActionButtonProps<Value>): ReactNode {
  const { busy, problem, send } = useRequest<Value>();
  return (
    <>
      {/* The second half of a double click could land on what the first half led to. */}
      <Button {...rest} busy={busy || rest.busy} onClick={({ detail }) => detail < 2 && send(action, onDone)} />
      <ProblemCallout ref={reveal} problem={problem} className="order-last basis-full scroll-mb-28 text-sm" />
    </>
  );
}

/** A `ref` for what may come up at the foot of a page, out of sight or under a bar. */
export function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
