import { usePage } from "@/shared/lib/view";
import { Section } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { useDecisions } from "../model/api";
import { DecisionCard } from "./DecisionCard";

export function Decisions() {
  const pager = usePage();
  const decisions = useDecisions(paging(pager.page));
  return (
    <Section title="Decisions" count={decisions.data?.total}>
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
