import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

interface RunLinkProps {
  runId: string;
  taskId: string | null;
  /** The other machine that has the run. */
  machine?: string;
  className?: string;
  onClick?: () => void;
  children: ReactNode;
}

/** A task's run is watched on the task's page; any other has a page of its own. */
export function RunLink({ runId, taskId, machine, ...rest }: RunLinkProps) {
  if (machine)
    return <Link to="/machines/$machine/runs/$runId" params={{ machine, runId }} {...rest} />;
  return taskId ? (
    <Link to="/tasks/$taskId" params={{ taskId }} {...rest} />
  ) : (
    <Link to="/runs/$runId" params={{ runId }} {...rest} />
  );
}
