import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

interface RunLinkProps {
  runId: string;
  taskId: string | null;
  /** The other machine that has the run. */
  machine?: string;
  /** Its terminal, whichever tab comes first. */
  toTerminal?: boolean;
  className?: string;
  onClick?: () => void;
  children: ReactNode;
}

/** A task's run is watched on the task's page; any other has a page of its own. */
export function RunLink({ runId, taskId, machine, toTerminal, ...rest }: RunLinkProps) {
  if (machine)
    return <Link to="/machines/$machine/runs/$runId" params={{ machine, runId }} {...rest} />;
  const search = toTerminal ? ({ tab: "terminal" } as const) : {};
  return taskId ? (
    <Link to="/tasks/$taskId" params={{ taskId }} search={search} {...rest} />
  ) : (
    <Link to="/runs/$runId" params={{ runId }} search={search} {...rest} />
  );
}
