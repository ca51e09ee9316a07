import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sha256 } from "../../lib/protocol/sha256";
import { packageRoot } from "../../lib/system/package-root";
import { type Ratio, ratioOf, timeSides } from "./measure";

const TEXT = "const tries = 3;\n";

/** A whole `papayu apply` of one small edit, with its lock, journal and trace, against a Node that does nothing. */
export async function run(): Promise<Ratio[]> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  const [workspace, reply] = [path.join(top, "workspace"), path.join(top, "reply.json")];
  const edits = [{ anchor: "const tries", before: "3", after: "5" }];
  fs.mkdirSync(workspace);
  fs.writeFileSync(reply, JSON.stringify([{ kind: "EDIT_FILE", path: "a.ts", base_sha256: sha256(TEXT), edits }]));
  // These two slow every start of Node alike, and would flatter the ratio.
  const { NODE_EXTRA_CA_CERTS: _certificates, NODE_OPTIONS: _options, ...inherited } = process.env;
  const node = (...args: string[]): void => {
    execFileSync(process.execPath, args, {
      env: { ...inherited, PAPAYU_HOME: path.join(top, "home") },
      stdio: "ignore",
    });
  };

  try {
    const { apply, bare } = await timeSides(
      {
        apply: () => {
          fs.writeFileSync(path.join(workspace, "a.ts"), TEXT);
          node(path.join(packageRoot(), "dist", "papayu.js"), "apply", reply, "-C", workspace);
        },
        bare: () => node("-e", ""),
      },
      { rounds: 31 },
    );
    return [ratioOf('papayu apply / node -e ""', apply, bare, 3)];
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}
