import { execFileSync } from "node:child_process";

/** The commands are tested as they are shipped. The build does nothing when it is up to date. */
export default function buildCommands() {
  execFileSync(process.execPath, ["scripts/build.mjs", "cli"], { stdio: "inherit" });
}
