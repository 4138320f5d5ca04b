import { lazy, Suspense } from "react";
import { useRunLog, type Run } from "@/features/runs/runs/model/api";
import { hasProcess } from "@/features/runs/runs/model/status";
import { whenServerIsUp } from "@/shared/api/outage";
import { Loaded } from "@/shared/ui/states";
import { Transcript } from "./Transcript";
import "./terminal.css";

const LiveTerminal = lazy(whenServerIsUp(() => import("./LiveTerminal")));

interface RunTerminalProps {
  run: Run;
  launchId?: string;
  /** The other machine that has the run. */
  machine?: string;
  /** Of several that open together, only one should. */
  takesFocus?: boolean;
}

/** A run's live terminal, or what one of its launches printed before it ended. */
export function RunTerminal({
  run,
  launchId = run.launch_id,
  machine,
  takesFocus = true,
}: RunTerminalProps) {
  if (launchId !== run.launch_id || !hasProcess(run)) {
    return <SavedLog runId={run.id} launchId={launchId} machine={machine} />;
  }
  return (
    <Suspense fallback={<div className="terminal-frame" />}>
      <LiveTerminal
        key={launchId}
        runId={run.id}
        launchId={launchId}
        takesFocus={takesFocus}
        machine={machine}
        isShell={run.kind === "shell"}
      />
    </Suspense>
  );
}

function SavedLog({
  runId,
  launchId,
  machine,
}: {
  runId: string;
  launchId: string;
  machine?: string;
}) {
  return (
    <div className="terminal-frame">
      <div className="terminal-stage ended">
        <Loaded query={useRunLog(runId, launchId, machine)}>
          {({ text }) => <Transcript label="Saved output" text={text} />}
        </Loaded>
      </div>
      <div className="terminal-bar">
        <p className="terminal-hint">
          This process has ended. This is its saved output, up to 1 MiB.
        </p>
      </div>
    </div>
  );
}
