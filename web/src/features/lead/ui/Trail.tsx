import { ProjectName } from "@/features/projects/ui/ProjectName";
import { usePage } from "@/shared/lib/view";
import { Ago } from "@/shared/ui/Ago";
import { Section } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useChains, useDecisions } from "../model/api";
import { answerOf, CHAINS } from "../model/words";
import { DecisionCard } from "./DecisionCard";

const CHAINS_SHOWN = 10;

export function Trail() {
  const pager = usePage();
  const decisions = useDecisions(paging(pager.page));
  return (
    <Section title="Trail" count={decisions.data?.total}>
      <Loaded query={decisions}>
        {({ items, total }) =>
          total === 0 ? (
            <Empty title="No decisions yet">Each one shows here, for you to overrule.</Empty>
          ) : (
            <>
              {items.map((decision) => (
                <DecisionCard key={decision.id} decision={decision} />
              ))}
              <Pager {...pager} total={total} />
            </>
          )
        }
      </Loaded>
    </Section>
  );
}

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
