// `npm run goldens:save`: runs each example of the sample project, and saves its last run to docs/golden_traces.
// One that is there already is left alone, so a new example adds one file.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { GOLDENS_FOLDER } from "../lib/goldens/golden-format";
import { saveGolden } from "../lib/goldens/save/save-golden";
import type { Result } from "../lib/protocol/result";
import { withExamples } from "../lib/sample/find-script";
import { copySampleProject } from "../lib/sample/open-sample-project";
import { playScript } from "../lib/sample/play-script";
import type { Script } from "../lib/sample/script";
import { SCRIPTS } from "../lib/sample/scripts";
import { defaultSettings } from "../lib/settings/settings";
import { packageRoot } from "../lib/system/package-root";
import { withoutPrintedEvents } from "../lib/traces/recorder";

function orThrow<T>(result: Result<T>): T {
  if (!result.ok) throw new Error(`${result.code}: ${result.message}`);
  return result.value;
}

/** Each example gets a fresh copy, so that its golden does not depend on the others. */
async function saveExample(script: Script, home: string): Promise<void> {
  const host = withExamples({ workspace: orThrow(copySampleProject(home)), settings: defaultSettings() });
  try {
    const step = orThrow(await withoutPrintedEvents(() => playScript(host, script)));
    const out = path.join(packageRoot(), GOLDENS_FOLDER, "v3");
    const saved = orThrow(await saveGolden(host, step.id, { out, name: script.name }));
    console.log(`${saved.created ? "saved" : "kept "} ${path.basename(saved.path)} ${saved.mismatch?.reason ?? ""}`);
    if (!saved.ok) process.exitCode = 1;
  } finally {
    fs.rmSync(path.dirname(host.workspace.root), { recursive: true });
  }
}

const home = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-home-"));
try {
  for (const script of SCRIPTS) await saveExample(script, home);
} finally {
  fs.rmSync(home, { recursive: true });
}
