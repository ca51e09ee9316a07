import { currentWorkspace } from "@/app/server/current";
import { experimentsStamp, runningExperiments } from "@/lib/experiments/experiment-store";

/** What `KeepFresh` needs to follow the experiments. Ask before reading them, so that a change between the two shows. */
export function experimentsVersion(): { route: string; drawn: string } {
  return { route: "/api/experiments", drawn: `${experimentsStamp(currentWorkspace())} ${runningExperiments.size}` };
}
