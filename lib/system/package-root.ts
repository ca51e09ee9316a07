import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

// Next rewrites `import.meta.url` in its copies of this module, so they take the answer that `papayu serve` found.
const shared = globalThis as { papayuPackageRoot?: string };

/** The folder that holds our package.json, whether this runs from source, from dist/ or inside Next. */
export function packageRoot(): string {
  shared.papayuPackageRoot ??= packageAbove(path.dirname(fileURLToPath(import.meta.url)));
  return shared.papayuPackageRoot;
}

/** dist/ has a package.json of its own, so that name would not do as the sign. */
function packageAbove(folder: string): string {
  if (existsSync(path.join(/* turbopackIgnore: true */ folder, "next.config.mjs"))) return folder;
  const parent = path.dirname(folder);
  if (parent === folder) throw new Error("papayu-web's next.config.mjs is missing. Install the package again.");
  return packageAbove(parent);
}
