import { Plus } from "lucide-react";
import { useState } from "react";
import { TaskList } from "@/features/work/tasks/ui/TaskRow";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";
import { useJobs, usePrds, type JobKind } from "../model/api";
import { NewJobDialog } from "./NewJobDialog";
import { PrdRow } from "./PrdRow";

/** Of one project, or of all. */
export function Jobs({ project }: { project?: string }) {
  const [kind, setKind] = useState<JobKind>();
  const prds = usePrds(project);
  const jobs = useJobs(project);
  return (
    <div className="stack loose jobs">
      <div className="cluster">
        <Button variant="primary" icon={Plus} onClick={() => setKind("prd")}>
          Write a PRD
        </Button>
        <Button onClick={() => setKind("reverse")}>Document the code</Button>
        <Button onClick={() => setKind("scaffold")}>Scaffold a project</Button>
      </div>
      <Section title="PRDs" count={prds.data?.length}>
        <Loaded query={prds}>
          {(found) =>
            found.length > 0 ? (
              <ul className="card rows">
                {found.map((prd) => (
                  <PrdRow key={prd.project_id + prd.path} prd={prd} />
                ))}
              </ul>
            ) : (
              <Empty title="No PRDs yet">
                A PRD says what a larger piece of work must do, and can be broken down into tasks.
                Any document in <code>docs/prd/</code> is one.
              </Empty>
            )
          }
        </Loaded>
      </Section>
      <Section title="Jobs and audits" count={jobs.data?.total}>
        <Loaded query={jobs}>
          {({ items, total }) => (
            <>
              {total > 0 ? <TaskList tasks={items} /> : <p className="nothing">None so far.</p>}
              {total > items.length && <p className="faint">Older ones are under Tasks.</p>}
            </>
          )}
        </Loaded>
      </Section>
      {kind && <NewJobDialog kind={kind} project={project} onClose={() => setKind(undefined)} />}
    </div>
  );
}
