import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { LandingLink } from "@/features/work/tasks/ui/LandingLink";
import { Ago } from "@/shared/ui/Ago";
import { Section } from "@/shared/ui/layout";
import { Failed } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { usePulls } from "../model/api";
import { pullLook } from "../model/words";

export function OpenPulls() {
  const { data, error, refetch } = usePulls({ limit: 1000 });
  if (error && !data) return <Failed error={error} retry={refetch} />;
  if (!data?.total) return null;
  return (
    <Section title="Pull requests" count={data.total}>
      <ul className="card rows">
        {data.items.map((pull) => (
          <li key={pull.id} className="row queue-row">
            <div className="grow">
              <LandingLink to={pull} />
              <p className="meta">
                <ProjectName id={pull.project_id} />
                <span>
                  #{pull.number} into {pull.target}
                </span>
                {pull.unsent > 0 && <span>{pull.unsent} not sent to the agent</span>}
                <Ago time={pull.created_at} />
              </p>
              {pull.problem && (
                <p className="faint prose">
                  <Ticks text={pull.problem} />
                </p>
              )}
            </div>
            <Badge {...pullLook(pull)} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
