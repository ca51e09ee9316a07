// What the browser loads as /monaco/monaco.js. A language's grammar is fetched when a file first needs it.
import "monaco-editor/features/register.all";
import "monaco-editor/languages/definitions/register.all";
import { jsonDefaults } from "monaco-editor/languages/features/json/register";

export * from "monaco-editor/editor";

// A `$schema` in someone's file must not make the browser call another host.
jsonDefaults.setDiagnosticsOptions({ validate: false, enableSchemaRequest: false });

globalThis.MonacoEnvironment = {
  /** @type {(workerId: string, label: string) => Worker} */
  getWorker: (_workerId, label) =>
    new Worker(`/monaco/${label === "json" ? "json" : "editor"}.worker.js`, { type: "module" }),
};
