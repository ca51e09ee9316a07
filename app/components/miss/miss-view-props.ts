import type { LineRange } from "@/lib/engine/failure";
import type { Action } from "@/lib/protocol/reply";
import type { Result } from "@/lib/protocol/result";
import type { TraceFailure } from "@/lib/traces/trace-format";

export interface MissViewProps {
  path: string;
  /** The whole file as the attempt found it; null if it was not text, or was not kept. */
  fileText: string | null;
  /** The whole reply. */
  actions: Action[];
  failure: TraceFailure;
  /** The lines that the prompt held; null where the prompt is not known. */
  shown: LineRange[] | null;
  /** Another agent made the edit. It sent no hash and no anchor, so our advice on those is left out. */
  isAgents?: boolean;
  /** Takes the whole reply, as mended here, to a preview. A refusal is shown beside the button. */
  onUse?: (actions: Action[]) => Promise<Result<unknown>>;
}
