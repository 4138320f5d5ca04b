import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { Ago } from "@/shared/ui/Ago";
import { Section } from "@/shared/ui/layout";
import { Badge } from "@/shared/ui/status";
import { useChains } from "../model/api";
import { answerOf, CHAINS } from "../model/words";

const CHAINS_SHOWN = 10;

export function Chains() {
  const { data: chains = [] } = useChains(CHAINS_SHOWN);
  if (chains.length === 0) return null;
  return (
    <Section title="Latest chains">
      <ul className="card rows">
        {chains.map((chain) => (
          <li key={chain.id} className="row">
            <div className="grow">
              {chain.decisions.map((step) => (
                <p key={step.id} className="prose">
                  <span className="faint">{step.question}</span> {answerOf(step)}
                </p>
              ))}
              <p className="meta">
                <ProjectName id={chain.project_id} />
                <Ago time={chain.created_at} />
                {chain.reason && <span>{chain.reason}</span>}
              </p>
            </div>
            <Badge {...CHAINS[chain.state]} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
