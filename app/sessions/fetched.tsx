import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { Spinner } from "@/app/components/ui/progress";
import { useFetched } from "./hooks/use-fetched";

interface FetchedProps<Value> {
  url: string;
  /** "the diff", for the sentence that shows meanwhile. */
  what: string;
  children: (value: Value) => ReactNode;
}

/** Fetches a part of a step, and draws it once it has come. */
export function Fetched<Value>({ url, what, children }: FetchedProps<Value>): ReactNode {
  const [result, retry] = useFetched<Value>(url);
  if (result?.ok) return children(result.value);
  const again = (
    <Button size="sm" onClick={retry}>
      Load again
    </Button>
  );
  return (
    <div className="p-3">
      {result ? (
        <Callout tone="danger" title={result.message} actions={again} />
      ) : (
        <Spinner label={`Loading ${what}…`} />
      )}
    </div>
  );
}
