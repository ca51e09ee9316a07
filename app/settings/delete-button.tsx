import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";

/** Asks once more before it deletes. */
export function DeleteButton({ busy, onDelete }: { busy: boolean; onDelete: () => void }): ReactNode {
  const [isAsking, setIsAsking] = useState(false);
  if (!isAsking) {
    return (
      <Button size="sm" variant="ghost" icon={Trash2} onClick={() => setIsAsking(true)}>
        Delete
      </Button>
    );
  }
  return (
    <>
      <Button size="sm" variant="danger" busy={busy} onClick={onDelete}>
        Delete for good
      </Button>
      <Button size="sm" variant="ghost" autoFocus onClick={() => setIsAsking(false)}>
        Keep
      </Button>
    </>
  );
}
