import { FLOWS, isJob } from "../model/flows";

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
