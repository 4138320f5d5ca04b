import { useStore } from "@/shared/lib/store";
import { useLeaveWarning } from "@/shared/lib/useLeaveWarning";
import { Button } from "@/shared/ui/Button";
import { legible } from "../model/keys";
import type { SessionState, TerminalSession } from "../model/session";

function describe({ link, reason, held }: SessionState): string | undefined {
  switch (link) {
    case "connecting":
      return "Connecting…";
    case "offline":
      return "Reconnecting. The run goes on, and what you type waits here.";
    case "closed":
      return reason;
    case "live":
      return held ? "Connected again. Check the screen before this is submitted." : undefined;
  }
}

/** Says when typing does not reach the run, and shows what is waiting to. */
export function LinkNotice({ session }: { session: TerminalSession }) {
  const state = useStore(session.state);
  useLeaveWarning(state.queued !== "");
  const message = describe(state);
  if (!message) return null;
  return (
    <div className="terminal-notice" role="status">
      <div className="grow">
        <p>{message}</p>
        {state.queued && <code>{legible(state.queued)}</code>}
        {state.overflowed && <p>Only 4 KiB can wait. What came after that was not kept.</p>}
      </div>
      {(state.queued || state.overflowed) && (
        <Button onClick={() => session.outbox.discard()}>Discard</Button>
      )}
      {state.held && (
        <Button variant="primary" onClick={() => session.outbox.release()}>
          Send keys
        </Button>
      )}
      {state.link === "closed" && <Button onClick={() => session.reconnect()}>Reconnect</Button>}
    </div>
  );
}
