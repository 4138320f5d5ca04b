import { Link } from "@tanstack/react-router";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { plural } from "@/shared/lib/text";
import { Badge } from "@/shared/ui/status";
import type { Crew, Specialist } from "../model/api";
import { useCrewView } from "../model/view";
import { specialistLook } from "../model/words";
import { Name } from "./Name";
import { SpecialistMenu } from "./SpecialistMenu";

export function Tree({ crew }: { crew: Crew }) {
  return (
    <nav className="crew-tree" aria-label="Specialists">
      <Branch crew={crew} parent={null} />
    </nav>
  );
}

function Branch({ crew, parent }: { crew: Crew; parent: string | null }) {
  const beneath = crew.specialists.filter((each) => each.parent === parent);
  return (
    beneath.length > 0 && (
      <ul>
        {beneath.map((specialist) => (
          <li key={specialist.prefix}>
            <Member crew={crew} specialist={specialist} />
            <Branch crew={crew} parent={specialist.prefix} />
          </li>
        ))}
      </ul>
    )
  );
}

function Member({ crew, specialist }: { crew: Crew; specialist: Specialist }) {
  const [{ project, tab, who }] = useCrewView();
  const { prefix, role, note, unread, assigned, trespasses } = specialist;
  // These views can be of one specialist. From any other, a click leads to its terminal.
  const to = tab === "mail" || tab === "context" ? tab : "terminals";
  return (
    <div className="row" data-chosen={who === prefix || undefined} role="group" aria-label={prefix}>
      <div className="grow">
        <div className="cluster">
          <Link to="/crew" search={{ project, tab: to, who: prefix }} className="row-link">
            <Name crew={crew} address={prefix} />
          </Link>
          <Badge {...specialistLook(specialist)} />
        </div>
        {role && <p className="faint clamped">{role}</p>}
        <p className="meta">
          {crew.projects.length > 1 && <ProjectName id={specialist.project_id} />}
          {unread > 0 && <span>{unread} unread</span>}
          {assigned.length > 0 && <span>{plural(assigned.length, "task")}</span>}
          {trespasses.length > 0 && (
            <span className="warning">{plural(trespasses.length, "file")} of others</span>
          )}
        </p>
        {note && <p className="faint clamped warning">{note}</p>}
      </div>
      <SpecialistMenu crew={crew} specialist={specialist} />
    </div>
  );
}
