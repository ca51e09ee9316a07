import type * as MonacoModule from "monaco-editor/editor";
import type { editor } from "monaco-editor/editor";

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

// Monaco takes only hex values. These go with globals.css, and the text colours keep WCAG AA on a diff's fills too.
function themeOf(base: "vs" | "vs-dark"): editor.IStandaloneThemeData {
  const lightDark = (light: string, dark: string): string => (base === "vs" ? light : dark);
  const ink = lightDark("#1a1c22", "#e7e9ee");
  const muted = lightDark("#525967", "#aab2c0");
  const added = lightDark("#22b45f", "#2ea865");
  const removed = "#f2495a";
  const tokens = {
    [ink]: [""],
    [muted]: ["comment"],
    [lightDark("#6531bf", "#cbb3ff")]: ["keyword", "tag", "metatag", "annotation"],
    [lightDark("#0a5a34", "#93e0b3")]: ["string", "regexp", "attribute.value"],
    [lightDark("#7f4500", "#f3c77a")]: ["number", "constant"],
    [lightDark("#0a5394", "#94c8ff")]: ["type", "key", "string.key", "attribute.name", "variable"],
  };
  return {
    base,
    inherit: false,
    rules: Object.entries(tokens).flatMap(([foreground, names]) => names.map((token) => ({ token, foreground }))),
    colors: {
      "editor.background": lightDark("#ffffff", "#16181d"),
      "editor.foreground": ink,
      "editorLineNumber.foreground": muted,
      "editorLineNumber.activeForeground": ink,
      "editorLineNumber.dimmedForeground": muted,
      "diffEditor.insertedLineBackground": `${added}1f`,
      "diffEditor.insertedTextBackground": `${added}2e`,
      "diffEditor.removedLineBackground": `${removed}1f`,
      "diffEditor.removedTextBackground": `${removed}2e`,
      "diffEditor.unchangedRegionBackground": lightDark("#f1f2f5", "#1f2229"),
      "diffEditor.unchangedRegionForeground": muted,
      "diffEditor.unchangedCodeBackground": "#00000000",
      "diffEditor.unchangedRegionShadow": "#00000000",
      // Monaco's own red is all but lost on a diff's fills.
      "editorBracketHighlight.unexpectedBracket.foreground": ink,
      "scrollbar.shadow": "#00000000",
    },
  };
}

/** Keeps every editor in the colours that the toggle, or else the system, asks for. */
function followTheme(monaco: Monaco): void {
  monaco.editor.defineTheme("papayu-light", themeOf("vs"));
  monaco.editor.defineTheme("papayu-dark", themeOf("vs-dark"));
  const root = document.documentElement;
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const update = (): void => {
    const dark = root.dataset.theme === "system" ? systemDark.matches : root.dataset.theme === "dark";
    monaco.editor.setTheme(dark ? "papayu-dark" : "papayu-light");
  };
  update();
  systemDark.addEventListener("change", update);
  new MutationObserver(update).observe(root, { attributeFilter: ["data-theme"] });
}
