import type * as MonacoModule from "monaco-editor/editor";
import { followTheme } from "./themes";

export type Monaco = typeof MonacoModule;

// scripts/build/monaco.mjs writes these, outside Next's build.
const SCRIPT_URL = "/monaco/monaco.js";
const STYLES_URL = "/monaco/monaco.css";

let loading: Promise<Monaco> | null = null;

/** Fetches Monaco from our own server the first time that a page needs it. It follows the app's theme from then on. */
export function loadMonaco(): Promise<Monaco> {
  loading ??= load().catch((error: unknown) => {
    loading = null;
    throw error;
  });
  return loading;
}

async function load(): Promise<Monaco> {
  const script: Promise<Monaco> = import(/* turbopackIgnore: true */ SCRIPT_URL);
  const [monaco] = await Promise.all([script, loadStyles()]);
  followTheme(monaco);
  return monaco;
}

function loadStyles(): Promise<unknown> {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: STYLES_URL });
  document.head.append(link);
  return new Promise((onload, onerror) => Object.assign(link, { onload, onerror }));
}

/** The language that Monaco knows by this file's name or ending. */
export function languageOf(monaco: Monaco, path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  const isKnown = ({ filenames = [], extensions = [] }: MonacoModule.languages.ILanguageExtensionPoint): boolean =>
    filenames.some((known) => known.toLowerCase() === name) || extensions.some((ending) => name.endsWith(ending));
  return monaco.languages.getLanguages().find(isKnown)?.id ?? "plaintext";
}
