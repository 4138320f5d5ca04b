import { useAgents } from "@/features/runs/runs/model/api";
import { readChoice } from "@/features/runs/runs/ui/AgentChoice";
import { ModelFields } from "@/features/runs/runs/ui/ModelFields";
import { FLOWS } from "@/features/work/tasks/model/flows";
import { Button } from "@/shared/ui/Button";
import { Form, type Submission } from "@/shared/ui/Form";
import { Fold, Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, ErrorNotice } from "@/shared/ui/status";
import { useOrchestrate, useOrchestrations, type Orchestration } from "../model/api";

export function Orchestrations() {
  const agents = useAgents().data?.filter(({ kind }) => kind !== "command") ?? [];
  return (
    <>
      <p className="lede">
        In an orchestrated flow the task’s model only coordinates, and each phase goes to a subagent
        with a model of its own.
      </p>
      {agents.map(({ name }) => (
        <Flows key={name} agent={name} />
      ))}
    </>
  );
}

function Flows({ agent }: { agent: string }) {
  return (
    <Section title={agent}>
      <Loaded query={useOrchestrations(agent)}>
        {(flows) => (
          <div className="card rows">
            {flows.map((each) => (
              <FlowForm key={each.flow} {...each} />
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

function FlowForm({ flow, agent, enabled, phases }: Orchestration) {
  const save = useOrchestrate(flow, agent);

  function submit({ text, checked }: Submission) {
    const chosen = phases.map(({ phase }) => {
      const { model, effort } = readChoice(text, phase);
      return [phase, { model, effort }] as const;
    });
    save.mutate(checked("off") ? undefined : Object.fromEntries(chosen));
  }

  return (
    <Fold
      title={FLOWS[flow].label}
      aside={enabled && <Badge label="Orchestrated" tone="complete" />}
    >
      <Form
        draft={`orchestration ${agent} ${flow}`}
        aria-label={`${flow} on ${agent}`}
        onSubmit={submit}
      >
        {phases.map((each) => (
          <div key={each.phase} className="stack tight" role="group" aria-label={each.phase}>
            <h3 className="eyebrow">{each.phase}</h3>
            <ModelFields agent={agent} chosen={each} prefix={each.phase} unset="The task’s" />
          </div>
        ))}
        <ErrorNotice error={save.error} />
        <div className="form-actions reversed">
          <Button type="submit" variant="primary" busy={save.isPending}>
            {enabled ? "Save" : "Switch on"}
          </Button>
          {enabled && (
            <Button type="submit" name="off" busy={save.isPending}>
              Switch off
            </Button>
          )}
        </div>
      </Form>
    </Fold>
  );
}
