import { RunLink } from "@/features/runs/runs/ui/RunLink";
import type { Schemas } from "@/shared/api/client";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { CodeBlock, Section } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";
import { Empty, Loaded } from "@/shared/ui/states";
import { useInvocations, useMetrics } from "../model/api";

export function SubagentUse({ project }: { project?: string }) {
  const invocations = useInvocations(project).data ?? [];
  return (
    <Loaded query={useMetrics(project)}>
      {(metrics) =>
        metrics.length === 0 ? (
          <Empty title="None has been used yet">
            To try them on known cases, run <code>dalang subagent eval</code>.
          </Empty>
        ) : (
          <>
            <Section title="By definition">
              <ul className="card rows">
                {metrics.map((metric, index) => (
                  <li key={index} className="row">
                    <div className="grow">
                      <strong>{metric.name}</strong>
                      <p className="meta">
                        <span>{metric.cli}</span>
                        {metric.model && <span>{metric.model}</span>}
                        <code>{metric.definition_hash}</code>
                      </p>
                      <p>
                        {plural(metric.invocations, "use")}: {metric.rated - metric.rework} useful,{" "}
                        {metric.rework} needed rework, {metric.pending} not rated
                      </p>
                    </div>
                  </li>
                ))}
              </ul>
            </Section>
            <Section title="Latest">
              {invocations.map((invocation) => (
                <Invocation key={invocation.id} {...invocation} />
              ))}
            </Section>
          </>
        )
      }
    </Loaded>
  );
}

function Invocation(used: Schemas["InvocationOut"]) {
  const rate = useAction("put", "/api/subagent-invocations/{invocation_id}/rating", {
    path: { invocation_id: used.id },
  });
  return (
    <div className="card padded stack tight">
      <div className="cluster">
        <p className="grow">
          <RunLink runId={used.run_id} taskId={used.task_id} className="link">
            {used.name}
          </RunLink>{" "}
          <span className="faint">
            <Ago time={used.started_at} />
          </span>
        </p>
        <Segmented
          label="Rating"
          value={used.rating ?? ("" as Schemas["Rating"])}
          options={{ useful: "Useful", rework: "Needed rework" }}
          onChange={(rating) => rate.mutate({ rating })}
        />
      </div>
      {used.report && <CodeBlock>{used.report}</CodeBlock>}
    </div>
  );
}
