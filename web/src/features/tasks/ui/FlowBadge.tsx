import { FLOWS, isJob, type Flow } from "../model/flows";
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

export function FlowOptions() {
  const options = (jobs: boolean) =>
    Object.entries(FLOWS)
      .filter(([flow]) => isJob(flow) === jobs)
      .map(([flow, { label }]) => (
        <option key={flow} value={flow}>
          {label}
        </option>
      ));
  return (
    <>
      {options(false)}
      <optgroup label="Project jobs">{options(true)}</optgroup>
    </>
  );
}
