import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { useStore } from "@/shared/lib/store";
import { useLeaveWarning } from "@/shared/lib/useLeaveWarning";
import { Button } from "@/shared/ui/Button";
import { Notice } from "@/shared/ui/status";
import { legible } from "../model/keys";
import { parked, unpark } from "../model/parking";

/** Keeps keys that wait in view while their terminal is not. */
export function ParkedKeys() {
  const waiting = useStore(parked).filter(({ unsent }) => unsent);
  useLeaveWarning(waiting.length > 0);
  return waiting.map((input) => (
    <Notice
      key={input.viewer}
      tone="attention"
      action={<Button onClick={() => unpark(input)}>Discard</Button>}
    >
      Keys that you typed wait for{" "}
      <RunLink
        runId={input.runId}
        taskId={null}
        toTerminal
        machine={input.machine}
        className="link"
      >
        their terminal
      </RunLink>
      . {!input.isSecret && <code>{legible(input.unsent)}</code>}
    </Notice>
  ));
}
