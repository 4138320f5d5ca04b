import { Section } from "@/shared/ui/layout";
import { useUsage } from "../model/api";
import { estimate, isUsed } from "../model/words";
import { Breakdown } from "./Breakdown";
import { Budgets } from "./Budgets";

export function TaskUsage({ taskId }: { taskId: string }) {
  const usage = useUsage({ by: "model", task: taskId }).data;
  return (
    <>
      {usage && isUsed(usage.total) && (
        <Section title="Estimated cost" aside={estimate(usage.total)}>
          <Breakdown by="model" groups={usage.groups} />
        </Section>
      )}
      <Budgets taskId={taskId} />
    </>
  );
}
