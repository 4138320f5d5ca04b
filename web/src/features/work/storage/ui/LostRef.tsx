import { Button } from "@/shared/ui/Button";
import { useDismissRef, useRestoreRef } from "../model/api";

export function LostRef({ id }: { id: string }) {
  const [restore, dismiss] = [useRestoreRef(id), useDismissRef(id)];
  return (
    <>
      <p className="prose">An agent was at work, and git does not record who did it.</p>
      <div className="cluster">
        <Button busy={restore.isPending} onClick={() => restore.mutate()}>
          Restore
        </Button>
        <Button busy={dismiss.isPending} onClick={() => dismiss.mutate()}>
          It was me
        </Button>
      </div>
    </>
  );
}
