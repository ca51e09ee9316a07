"use client";

import { type ReactNode, type RefObject, useEffect, useState } from "react";
import { Spinner } from "../ui/progress";
import { loadMonaco, type Monaco } from "./load-monaco";
import "./monaco.css";

/** Monaco once it has loaded, null until then, and "failed" if it could not be fetched. */
export function useMonaco(): Monaco | null | "failed" {
  const [monaco, setMonaco] = useState<Monaco | null | "failed">(null);
  useEffect(() => {
    loadMonaco().then(setMonaco, () => setMonaco("failed"));
  }, []);
  return monaco;
}

interface EditorFrameProps {
  monaco: ReturnType<typeof useMonaco>;
  container: RefObject<HTMLDivElement | null>;
  height: number | string;
}

/** The box that an editor is mounted in, and what shows there until it is. */
export function EditorFrame({ monaco, container, height }: EditorFrameProps): ReactNode {
  return (
    <div className="relative isolate min-w-0 bg-surface" style={{ height }}>
      <div ref={container} className="absolute inset-0" />
      {(monaco === null || monaco === "failed") && (
        <div className="absolute inset-0 grid place-items-center text-xs text-muted">
          {monaco === null ? (
            <Spinner label="Loading the editor…" />
          ) : (
            "The editor did not load. Check that the server is running, then reload the page."
          )}
        </div>
      )}
    </div>
  );
}
