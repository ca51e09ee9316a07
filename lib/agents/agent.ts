import type { AgentRules } from "./call/agent-rules";
import type { LogReader } from "./log/log-reader";

/** All that is particular to one coding agent. Each has a folder beside this file, and a line in table.ts. */
export interface Agent extends AgentRules {
  /** Whether a log that starts with this text is this agent's. */
  recognises(opening: string): boolean;
  /** The files and folders in which it keeps its logs, those of other projects too. */
  places(root: string, home: string, env: NodeJS.ProcessEnv): string[];
  /** Loaded on demand, so that a hook and the command's help don't wait for a parser of logs. */
  loadReader(): Promise<{ readLog: LogReader }>;
}
