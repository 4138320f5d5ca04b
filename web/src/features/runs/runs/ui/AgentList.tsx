import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { useAgents } from "../model/api";

/** The agent CLIs that the server can see, and for the others what is missing. */
export function AgentList() {
  return (
    <Loaded query={useAgents()}>
      {(agents) => (
        <ul className="card rows">
          {agents.map((agent) => (
            <li key={agent.name} className="row">
              <div className="grow">
                <h3>{agent.name}</h3>
                <p className="meta">
                  {agent.version && <span>{agent.version}</span>}
                  {agent.login && <span>{agent.login}</span>}
                  {agent.is_default && <span>the default</span>}
                </p>
                <p className="faint prose">
                  <Ticks text={agent.problem ?? agent.warning ?? ""} />
                </p>
              </div>
              {agent.problem ? (
                <Badge label={agent.path ? "Not ready" : "Not found"} tone="quiet" />
              ) : (
                <Badge label="Ready" tone="complete" />
              )}
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}
