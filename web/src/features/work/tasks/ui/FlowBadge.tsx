import { FLOWS, type Flow } from "../model/flows";
import "./tasks.css";

export function FlowBadge({ flow }: { flow: Flow }) {
  return (
    <span>
      <span className="flow-badge" data-flow={flow}>
        {FLOWS[flow].label}
      </span>
    </span>
  );
}
