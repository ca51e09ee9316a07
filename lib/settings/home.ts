import path from "node:path";
import envPaths from "env-paths";

/** Variables by name, as in `process.env`. */
export type Environment = Readonly<Record<string, string | undefined>>;

/** The user's own folder for settings and for each workspace's private state. It may not exist yet. */
export function homeFolder(env: Environment = process.env): string {
  return env.PAPAYU_HOME ? path.resolve(env.PAPAYU_HOME) : envPaths("papayu-web", { suffix: "" }).config;
}
