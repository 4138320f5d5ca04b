import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { useState, type ReactElement } from "react";
import { PolicyForm } from "@/features/work/landing/ui/PolicyForm";
import { useProject, type Project } from "@/features/base/projects/model/api";
import { ProjectAlerts } from "@/features/base/projects/ui/ProjectAlerts";
import { ProjectEnvironment } from "@/features/base/projects/ui/ProjectEnvironment";
import { ProjectForm } from "@/features/base/projects/ui/ProjectForm";
import { RenameDialog } from "@/features/base/projects/ui/RenameDialog";
import { PromptList } from "@/features/base/prompts/ui/PromptList";
import { PermissionRules } from "@/features/runs/questions/ui/PermissionRules";
import { ReviewerForm } from "@/features/work/review/ui/ReviewerForm";
import { LeaveDialog } from "@/features/work/storage/ui/LeaveDialog";
import { useAgents } from "@/features/runs/runs/model/api";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Page, Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { useConfirm } from "@/shared/ui/useConfirm";

export function ProjectPage(): ReactElement {
  const { projectId } = useParams({ from: "/projects/$projectId" });
  const query = useProject(projectId);
  const agents = useAgents().data?.map((agent) => agent.name) ?? [];
  return (
    <Page
      reading
      title={query.data?.name ?? projectId}
      lede={
        query.data?.is_cloned ? (
          <code>{[query.data.path, query.data.subfolder].filter(Boolean).join("/")}</code>
        ) : undefined
      }
      actions={
        <Link to="/tasks" search={{ project: projectId }} className="button">
          Its tasks
        </Link>
      }
    >
      <Loaded query={query}>
        {(project) => (
          <>
            <ProjectAlerts id={project.id} />
            <ProjectForm project={project} agents={agents} />
            {project.is_cloned && (
              <Section title="Environment">
                <ProjectEnvironment id={project.id} />
              </Section>
            )}
            <Section title="Landing">
              <div className="card padded">
                <PolicyForm owner={{ project_id: project.id }} />
              </div>
            </Section>
            <Section title="Review by another agent">
              <div className="card padded">
                <ReviewerForm projectId={project.id} />
              </div>
            </Section>
            <Section title="Always allowed">
              <PermissionRules projectId={project.id} />
            </Section>
            {project.is_cloned && (
              <Section title="Prompts">
                <PromptList projectId={project.id} />
              </Section>
            )}
            <RareActions project={project} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function RareActions({ project }: { project: Project }) {
  const remove = useAction("delete", "/api/projects/{project_id}", {
    path: { project_id: project.id },
  });
  const navigate = useNavigate();
  const [confirmation, confirm] = useConfirm();
  const [renaming, setRenaming] = useState(false);
  const [leaving, setLeaving] = useState(false);
  return (
    <div className="cluster">
      <Button onClick={() => setRenaming(true)}>Change its id</Button>
      <Button
        variant="danger"
        onClick={() =>
          confirm({
            title: `Remove ${project.name}?`,
            impact:
              "It leaves Dalang's lists with its tasks. The repository and its branches are not touched, and adding it again brings the tasks back.",
            verb: "Remove",
            act: () =>
              remove.mutate(undefined, { onSuccess: () => void navigate({ to: "/projects" }) }),
          })
        }
      >
        Remove project
      </Button>
      {project.is_cloned && (
        <Button variant="danger" onClick={() => setLeaving(true)}>
          Leave cleanly
        </Button>
      )}
      {leaving && <LeaveDialog project={project.id} onClose={() => setLeaving(false)} />}
      {confirmation}
      {renaming && <RenameDialog id={project.id} onClose={() => setRenaming(false)} />}
    </div>
  );
}
