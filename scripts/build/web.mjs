import fs from "node:fs";
import path from "node:path";
import { runNode } from "../run-program.mjs";
import { filesUnder } from "./hash-sources.mjs";

const LINKS = ".next/node_modules";

/**
 * Turbopack reaches an external package through a link, `.next/node_modules/<name>-<16 hex>`, and `npm pack` drops
 * links. This points the built code at the packages' own names, so each must be one of our `dependencies`.
 * @returns {void}
 */
function unlinkExternalPackages() {
  if (!fs.existsSync(LINKS)) return;
  const links = fs
    .readdirSync(LINKS)
    .flatMap((name) =>
      name.startsWith("@") ? fs.readdirSync(path.join(LINKS, name)).map((inner) => `${name}/${inner}`) : [name],
    );
  const renames = links.map((link) => ({ link, name: link.replace(/-[0-9a-f]{16}$/, "") }));
  const { dependencies } = JSON.parse(fs.readFileSync("package.json", "utf8"));
  const stray = renames.find(({ name }) => !Object.hasOwn(dependencies, name));
  if (stray) throw new Error(`The app loads ${stray.name} at run time: bundle it, or list it in "dependencies".`);
  for (const file of filesUnder(".next/server").filter((name) => name.endsWith(".js"))) {
    const built = fs.readFileSync(file, "utf8");
    const mended = renames.reduce((text, { link, name }) => text.replaceAll(link, name), built);
    if (mended !== built) fs.writeFileSync(file, mended);
  }
  fs.rmSync(LINKS, { recursive: true });
}

/** @type {import("../build.mjs").Part} */
export const webPart = {
  sources: ["app", "lib", "prisma", "next.config.mjs", "package.json", "package-lock.json", "scripts/build/web.mjs"],
  output: ".next",
  needsPrisma: true,
  async build() {
    // The shell's NODE_ENV may be meant for another project, and Next would obey it.
    Object.assign(process.env, { NODE_ENV: "production" });
    runNode(["node_modules/next/dist/bin/next", "build"]);
    unlinkExternalPackages();
  },
};
