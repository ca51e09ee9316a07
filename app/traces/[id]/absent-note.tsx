import { Info } from "lucide-react";
import type { ReactNode } from "react";
import { Sentence } from "@/app/components/ui/sentence";

/** Stands where a panel has nothing to show, and says why. */
export function AbsentNote({ text }: { text: string }): ReactNode {
  return (
    <p className="flex gap-2 px-3 py-2.5 text-muted not-last:border-b">
      <Info className="mt-0.75 size-3.5 shrink-0" />
      <Sentence text={text} />
    </p>
  );
}
