import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { renameIfFree } from "../system/native-rename";
import { removeTree } from "../system/rename-and-remove";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { errnoOf, reasonOf } from "../system/system-error";
import { type Environment, homeFolder } from "./home";
import { KEY } from "./setting-table";

const TOKEN_FORMAT = storedFormat({
  upgrades: [],
  schema: () => z.object({ token: z.string().refine((token) => KEY.parse(token)) }),
});

/** The token that opens the web app: `PAPAYU_TOKEN`, else a random one that is made once and kept. */
export function accessToken(env: Environment = process.env): Result<string> {
  const given = env.PAPAYU_TOKEN?.trim();
  if (given) {
    return KEY.parse(given) ? succeed(given) : refuse("ERR_BAD_SETTING", `PAPAYU_TOKEN must be ${KEY.expected}.`);
  }
  const file = path.join(homeFolder(env), "token.json");
  const kept = readStoredJson(file, TOKEN_FORMAT);
  if (!kept.ok) return kept;
  if (kept.value) return succeed(kept.value.token);

  const token = randomBytes(24).toString("hex");
  const draft = `${file}.${process.pid}.tmp`;
  const written = writeStoredJson(draft, TOKEN_FORMAT, { token });
  if (!written.ok) return written;
  try {
    // Two servers that start together must agree on one token.
    renameIfFree(draft, file);
    return succeed(token);
  } catch (error) {
    if (errnoOf(error) === "EEXIST" && fs.existsSync(file)) return accessToken(env);
    return refuse("ERR_IO", `Could not write ${file}: ${reasonOf(error)}.`);
  } finally {
    removeTree(draft);
  }
}
