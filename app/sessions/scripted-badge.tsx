import type { ReactNode } from "react";
import { Badge } from "@/app/components/ui/badge";

export function ScriptedBadge(): ReactNode {
  return (
    <Badge tone="accent" title="The replies come from the sample's script. No model is asked.">
      scripted
    </Badge>
  );
}
