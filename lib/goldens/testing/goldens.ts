import fs from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import { succeed } from "../../protocol/result";
import type { Host } from "../../runner/host";
import { type ReadyReplyOptions, runReadyReply } from "../../runner/ready-reply";
import { packageRoot } from "../../system/package-root";
import { GOLDENS_FOLDER, parseGolden } from "../golden-format";
import { testGolden } from "../replay/test-golden";

export const OWN_FOLDER = path.join(packageRoot(), GOLDENS_FOLDER, "v3");

/** The text of one of the project's own goldens, by the name after its number. */
export function ownGoldenText(name: string): string {
  const file = fs.readdirSync(OWN_FOLDER).find((each) => each.slice(4) === `${name}.json`);
  return fs.readFileSync(path.join(OWN_FOLDER, file ?? name), "utf8");
}

export const ownDocument = (name: string) => JSON.parse(ownGoldenText(name));

export const parseDocument = (document: unknown) =>
  parseGolden(Buffer.from(typeof document === "string" ? document : JSON.stringify(document)));

/** Why a golden fails, or null. */
export const mismatchOf = (document: unknown) => testGolden("golden.json", parseDocument(document)).mismatch;

/** Applies a reply as `papayu apply` does, and gives its trace. */
export async function applied(host: Host, reply: string, options: Partial<ReadyReplyOptions> = {}, accepts = true) {
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const driver = { decisions: accepts ? [{ type: "accept" } as const] : [] };
  const { trace } = await runReadyReply(host, succeed(reply), { source: "apply", ...options }, driver);
  stderr.mockRestore();
  return trace;
}
