"use client";

import { type ReactNode, useSyncExternalStore } from "react";

const never = (): (() => void) => (): void => undefined;

/** False until the page's script has taken over. */
export function useIsLive(): boolean {
  return useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
}

/** Disables every control until the page's script has taken over, so that no click or word is lost. */
export function DisabledUntilLive({ children }: { children: ReactNode }): ReactNode {
  return (
    <fieldset role="none" disabled={!useIsLive()} className="until-live contents">
      {children}
    </fieldset>
  );
}
