// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings quote source code.
import { sha256 } from "../protocol/sha256";
import type { Script } from "./script";

const PAGE_URL = "https://docs.example/backoff";

/** Each changes lines of its own, so that they can be tried in any order. */
export const SCRIPTS: Script[] = [
  {
    name: "clean_edit",
    request: "fix the retry count in src/retry.ts",
    shows: "A clean edit",
    path: "src/retry.ts",
    plan: "Raise `MAX_TRIES` from 3 to 5 in `src/retry.ts`, at the anchor `const MAX_TRIES`.",
    edit: { anchor: "const MAX_TRIES", before: "const MAX_TRIES = 3;", after: "const MAX_TRIES = 5;" },
  },
  {
    name: "stale_hash",
    request: "show 50 parcels a page in config.json",
    shows: "ERR_EDIT_BASE_MISMATCH, repaired with the fresh hash",
    path: "config.json",
    plan: 'Set `pageSize` to 50 in `config.json`, at the anchor `"pageSize"`.',
    edit: { anchor: '"pageSize"', before: '  "pageSize": 20,', after: '  "pageSize": 50,' },
    mistakes: [{ base_sha256: sha256("an older config.json") }],
  },
  {
    name: "anchor_not_found",
    request: "escape the parcel id in src/client.ts",
    shows: "ERR_EDIT_ANCHOR_NOT_FOUND, repaired",
    path: "src/client.ts",
    plan: "Pass the id through `encodeURIComponent` in `src/client.ts`, at the anchor `export function fetchParcel`.",
    edit: {
      anchor: "export function fetchParcel",
      before: "  return retry(() => get<Parcel>(`/parcels/${id}`));",
      after: "  return retry(() => get<Parcel>(`/parcels/${encodeURIComponent(id)}`));",
    },
    mistakes: [{ edit: { anchor: "export async function getParcelById" } }],
  },
  {
    name: "before_not_found",
    request: "show weights with two decimals in src/format.ts",
    shows: "ERR_EDIT_BEFORE_NOT_FOUND, repaired",
    path: "src/format.ts",
    plan: "Round to two decimals in `src/format.ts`, at the anchor `export function formatWeight`.",
    edit: {
      anchor: "export function formatWeight",
      before: "  return `${(parcel.weightGrams / 1000).toFixed(1)} kg`;",
      after: "  return `${(parcel.weightGrams / 1000).toFixed(2)} kg`;",
    },
    mistakes: [{ edit: { before: "  return `${(parcel.weight / 1000).toFixed(1)} kg`;" } }],
  },
  {
    name: "ambiguous",
    request: 'say "unknown" for a missing status in src/format.ts',
    shows: "ERR_EDIT_AMBIGUOUS, left for you to resolve",
    path: "src/format.ts",
    plan: 'Return `"unknown"` for no parcel in `src/format.ts`, at the anchor `export function formatStatus`.',
    edit: { anchor: "export function formatStatus", before: '    return "";', after: '    return "unknown";' },
    mistakes: [{}, { edit: { before: '    return "";\n  }', after: '    return "unknown";\n  }' } }, {}],
  },
  {
    name: "local_repair",
    request: "put the HTTP status in the error in src/client.ts",
    shows: "Shifted indentation, repaired with no model call",
    path: "src/client.ts",
    plan: "Name the status in the error in `src/client.ts`, at the anchor `if (!response.ok)`.",
    edit: {
      anchor: "if (!response.ok)",
      before: '  if (!response.ok) {\n    throw new Error("Request failed");\n  }',
      after: "  if (!response.ok) {\n    throw new Error(`Request failed with ${response.status}`);\n  }",
    },
    mistakes: [
      {
        edit: {
          before: 'if (!response.ok) {\n  throw new Error("Request failed");\n}',
          after: "if (!response.ok) {\n  throw new Error(`Request failed with ${response.status}`);\n}",
        },
      },
    ],
  },
  {
    name: "fallback",
    request: "wait longer before the first retry in src/retry.ts",
    shows: "Two misses, then a fallback from v3 to v2",
    path: "src/retry.ts",
    plan: "Raise `FIRST_DELAY_MS` from 100 to 250 in `src/retry.ts`, at the anchor `const FIRST_DELAY_MS`.",
    edit: {
      anchor: "const FIRST_DELAY_MS",
      before: "const FIRST_DELAY_MS = 100;",
      after: "const FIRST_DELAY_MS = 250;",
    },
    mistakes: [
      { edit: { before: "const FIRST_DELAY_MS = 200;" } },
      { edit: { before: "const INITIAL_DELAY_MS = 100;" } },
    ],
  },
  {
    name: "invalid_hash",
    request: "switch the locale to en-US in config.json",
    shows: "ERR_EDIT_BASE_SHA256_INVALID, repaired",
    path: "config.json",
    plan: 'Set `locale` to `en-US` in `config.json`, at the anchor `"locale"`.',
    edit: { anchor: '"locale"', before: '  "locale": "en-GB"', after: '  "locale": "en-US"' },
    mistakes: [{ base_sha256: "<sha256 of config.json>" }],
  },
  {
    name: "no_edits",
    request: 'add a "returned" status in src/client.ts',
    shows: "ERR_EDIT_NO_EDITS, repaired",
    path: "src/client.ts",
    plan: 'Add `"returned"` to the statuses in `src/client.ts`, at the anchor `export interface Parcel`.',
    edit: {
      anchor: "export interface Parcel",
      before: '  status: "accepted" | "in_transit" | "delivered";',
      after: '  status: "accepted" | "in_transit" | "delivered" | "returned";',
    },
    mistakes: [{ edits: [] }],
  },
  {
    name: "apply_failed",
    request: "send a user agent in src/client.ts",
    shows: "ERR_EDIT_APPLY_FAILED, and an immediate fallback",
    path: "src/client.ts",
    plan: "Add a `user-agent` header in `src/client.ts`, at the anchor `const response = await fetch`.",
    edit: {
      anchor: "const response = await fetch",
      before: '    headers: { accept: "application/json" },',
      after: '    headers: { accept: "application/json", "user-agent": "parcel-tracker" },',
    },
    mistakes: [{ edit: { op: "insert" } }],
  },
  {
    name: "suspicious",
    request: "trim the id on labels in src/format.ts",
    shows: "ERR_EDIT_SUSPICIOUS: a comment in place of code",
    path: "src/format.ts",
    plan: "Trim the id in `src/format.ts`, at the anchor `export function formatLabel`.",
    edit: {
      anchor: "export function formatLabel",
      before: "  const id = parcel.id.toUpperCase();",
      after: "  const id = parcel.id.trim().toUpperCase();",
    },
    mistakes: [
      {
        edit: {
          before:
            "  const id = parcel.id.toUpperCase();\n  const status = formatStatus(parcel);\n  const weight = formatWeight(parcel);",
          after: "  const id = parcel.id.trim().toUpperCase();\n  // ... rest unchanged",
        },
      },
    ],
  },
  {
    name: "rollback",
    request: "allow slow answers in config.json",
    shows: "A failed check, and a rollback",
    path: "config.json",
    plan: 'Raise `timeoutMs` in `config.json`, at the anchor `"timeoutMs"`.',
    edit: { anchor: '"timeoutMs"', before: '  "timeoutMs": 5000,', after: '  "timeoutMs": 30000,' },
    mistakes: [{ edit: { after: '  "timeoutMs": 120000,' } }],
    check: "node check.mjs",
  },
  {
    name: "no_changes",
    request: "make sure that config.json uses https",
    shows: "Nothing to change",
    path: "config.json",
    plan: 'Look at `baseUrl` in `config.json`, at the anchor `"baseUrl"`, and switch it to https if it is not.',
    edit: {
      anchor: '"baseUrl"',
      before: '  "baseUrl": "http://parcels.example/v1",',
      after: '  "baseUrl": "https://parcels.example/v1",',
    },
  },
  {
    name: "research",
    request: "add the recommended jitter to the backoff in src/retry.ts",
    shows: "Online research, with a scripted search result",
    path: "src/retry.ts",
    plan: "Use full jitter, as the research says, in `src/retry.ts`, at the anchor `export function delayBefore`.",
    edit: {
      anchor: "export function delayBefore",
      before: "  return FIRST_DELAY_MS * 2 ** attempt;",
      after: "  return Math.random() * FIRST_DELAY_MS * 2 ** attempt;",
    },
    research: {
      query: "exponential backoff jitter",
      pages: [
        {
          url: PAGE_URL,
          title: "Backoff with jitter (a scripted search result)",
          text: "Clients that fail together retry together. To spread them out, wait a random time between zero and the exponential delay. This is called full jitter.",
        },
      ],
      reply: JSON.stringify({
        answer_md: "Use **full jitter**: wait a random time between zero and the exponential delay.",
        confidence: 0.9,
        sources: [{ url: PAGE_URL, title: "Backoff with jitter (a scripted search result)" }],
      }),
    },
  },
];
