import { Link } from "@tanstack/react-router";
import { ChevronRight, Plus } from "lucide-react";
import type { ReactElement } from "react";
import { useProjects } from "@/features/base/projects/model/api";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";
import { openDialog } from "../dialogs";

export function ProjectsPage(): ReactElement {
  return (
    <Page
      reading
      title="Projects"
      actions={
        <Button variant="primary" icon={Plus} onClick={() => openDialog.set("project")}>
          New project
        </Button>
      }
    >
      <Loaded query={useProjects()}>
        {(projects) =>
          projects.length === 0 ? (
            <Empty title="No projects yet">A project is a git repository and its settings.</Empty>
          ) : (
            <ul className="card rows">
              {projects.map(({ id, name, path, is_cloned }) => (
                <li key={id} className="row">
                  <div className="grow">
                    <Link to="/projects/$projectId" params={{ projectId: id }} className="row-link">
                      {name}
                    </Link>
                    <code className="faint">{is_cloned ? path : "not cloned here"}</code>
                  </div>
                  <ChevronRight />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Page>
  );
}
