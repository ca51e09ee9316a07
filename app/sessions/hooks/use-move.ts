import { useRef, useState } from "react";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import type { Problem, Result } from "@/lib/protocol/result";

export interface Mover {
  /** Calls a server action. While one is under way, further ones are dropped. */
  move: <Value>(name: string, call: () => Promise<Result<Value>>, onDone?: (value: Value) => void) => void;
  /** The name of the move that is under way. */
  moving: string | null;
  /** Why the last one was refused. */
  problem: Problem | null;
}

export function useMove(): Mover {
  const [moving, setMoving] = useState<string | null>(null);
  const [problem, setProblem] = useState<Problem | null>(null);
  const isMoving = useRef(false);

  const move: Mover["move"] = async (name, call, onDone) => {
    if (isMoving.current) return;
    isMoving.current = true;
    setMoving(name);
    const result = await call().catch(() => NO_ANSWER);
    isMoving.current = false;
    setMoving(null);
    setProblem(result.ok ? null : result);
    if (result.ok) onDone?.(result.value);
  };
  return { move, moving, problem };
}
