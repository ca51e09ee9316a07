import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { defaultSettings, type Settings } from "../../settings/settings";
import { scratchFolder, unwrap } from "../../workspace/testing/scratch";
import { openWorkspace } from "../../workspace/workspace";

/** A real workspace and home folder, which are removed when the test ends. */
export function scratchHost(files: Record<string, string | Uint8Array> = {}, settings: Partial<Settings> = {}) {
  const top = scratchFolder();
  const root = path.join(top, "my projé");
  const write = (name: string, content: string | Uint8Array) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  };
  fs.mkdirSync(root);
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    top,
    workspace: unwrap(openWorkspace(root, path.join(top, "home"))),
    settings: { ...defaultSettings(), ...settings },
    write,
    read: (name: string) => fs.readFileSync(path.join(root, name), "utf8"),
  };
}

/** All that lies in the files below a folder, as one text. Compressed files are unpacked. */
export function everythingIn(folder: string): string {
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => {
      const bytes = fs.readFileSync(path.join(parentPath, name));
      return (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString("utf8");
    })
    .join("\n");
}
