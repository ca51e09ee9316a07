import { createContext, useContext } from "react";
import type { PageView } from "@/lib/session/view/page-view";
import type { StepAddress } from "./actions";

export const SessionContext = createContext<PageView | null>(null);

/** The id of the step that is being drawn. */
export const StepContext = createContext("");

export function useSession(): PageView {
  const view = useContext(SessionContext);
  if (!view) throw new Error("A step is only drawn inside a session.");
  return view;
}

/** What an action needs in order to name the step that is being drawn. */
export function useStep(): StepAddress {
  const { id, surroundings } = useSession();
  return { workspace_id: surroundings.workspace_id, session_id: id, step_id: useContext(StepContext) };
}

/** The route that gives a heavy part of a step. */
export function partUrl(at: StepAddress, part: string, query: Record<string, string | number>): string {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return `/api/sessions/${at.session_id}/steps/${at.step_id}/${part}?${new URLSearchParams(pairs)}`;
}
