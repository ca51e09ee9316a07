import { useSyncExternalStore } from "react";

const never = (): (() => void) => (): void => undefined;

/** False until the page's script has taken over. Controls are disabled until then, so that no click or word is lost. */
export function useIsLive(): boolean {
  return useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
}
