import { useAgents } from "../model/api";

/** The configured agents, as the options of a select. */
export function AgentOptions() {
  return useAgents().data?.map(({ name, problem }) => (
    <option key={name} value={name}>
      {problem ? `${name} (not ready)` : name}
    </option>
  ));
}
