import { useMemo } from "react";
import { sha256 } from "@/lib/protocol/sha256";

/** Names what is typed over one edit or patch on one text, so that it is there again after a reload. */
export function useDraftKey(path: string, fileText: string, sent: object): string {
  return useMemo(() => `miss:${sha256(JSON.stringify([path, fileText, sent]))}`, [path, fileText, sent]);
}
