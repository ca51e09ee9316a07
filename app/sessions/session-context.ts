import { type ContextType, createContext, useContext } from "react";
import type { Surroundings } from "@/lib/session/view/page-view";

interface StepAddress {
  workspace_id: string;
  session_id: string;
  step_id: string;
}

/** The session that a step is drawn in. */
export const SessionContext = createContext<{ id: string; is_busy: boolean; surroundings: Surroundings } | null>(null);

export function useSession(): NonNullable<ContextType<typeof SessionContext>> {
  const session = useContext(SessionContext);
  if (!session) throw new Error("A step is only drawn inside a session.");
  return session;
}

/** What an action needs in order to name a step. */
export function useStepAddress(stepId: string): StepAddress {
  const { id, surroundings } = useSession();
  return { workspace_id: surroundings.workspace_id, session_id: id, step_id: stepId };
}

/** The route that gives a part of a step. */
export function partUrl(at: StepAddress, part: string, query: Record<string, string | number>): string {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return `/api/sessions/${at.session_id}/steps/${at.step_id}/${part}?${new URLSearchParams(pairs)}`;
}
