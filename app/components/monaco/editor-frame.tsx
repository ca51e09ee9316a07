"use client";

import { type ReactNode, type RefObject, useEffect, useState } from "react";
import { Spinner } from "../ui/progress";
import { loadMonaco, type Monaco } from "./load-monaco";
import "./monaco.css";

interface Loaded {
  /** Null until it has loaded. */
  monaco: Monaco | null;
  failed: boolean;
}

export function useMonaco(): Loaded {
  const [loaded, setLoaded] = useState<Loaded>({ monaco: null, failed: false });
  useEffect(() => {
    loadMonaco().then(
      (monaco) => setLoaded({ monaco, failed: false }),
      () => setLoaded({ monaco: null, failed: true }),
    );
  }, []);
  return loaded;
}

interface EditorFrameProps extends Loaded {
  container: RefObject<HTMLDivElement | null>;
  height: number | string;
  /** What the editor is still working out. It stays covered until then. */
  doing?: string;
  /** Shown in place of a spinner. */
  meanwhile?: ReactNode;
  /** Drawn over the editor. */
  children?: ReactNode;
}

/** The box that an editor is mounted in, and what shows there until it is. */
export function EditorFrame(props: EditorFrameProps): ReactNode {
  const { monaco, failed, container, height, doing, meanwhile, children } = props;
  return (
    <div className="relative isolate min-w-0 bg-surface" style={{ height }}>
      <div ref={container} className="absolute inset-0 isolate" />
      {children}
      {(!monaco || doing) && (
        <div className="absolute inset-0 grid place-items-center bg-surface text-xs text-muted">
          {failed
            ? "The editor did not load. Check that the server is running, then reload the page."
            : (meanwhile ?? <Spinner label={monaco ? doing : "Loading the editor…"} />)}
        </div>
      )}
    </div>
  );
}
