import { Button } from "@/shared/ui/Button";
import { CodeBlock } from "@/shared/ui/layout";
import { Notice } from "@/shared/ui/status";
import { useAcceptCommands, useProject, type Project } from "../model/api";

/** What stands between a project and its next task, if anything does. */
export function ProjectAlerts({ id }: { id: string }) {
  const { data: project } = useProject(id);
  if (!project) return null;
  return (
    <>
      {Object.keys(project.unaccepted).length > 0 ? (
        <UnacceptedCommands project={project} />
      ) : (
        project.problem && <Notice tone="failed">{project.problem}</Notice>
      )}
      {project.uncommitted && <Notice tone="attention">{project.uncommitted}</Notice>}
    </>
  );
}

function UnacceptedCommands({ project }: { project: Project }) {
  const accept = useAcceptCommands(project.id);
  // As JSON, so that line breaks and control characters in a command cannot hide part of it.
  const lines = Object.entries(project.unaccepted).map(
    ([name, command]) => `${name} = ${JSON.stringify(command)}`,
  );
  return (
    <Notice tone="attention">
      <div className="stack tight">
        <p>
          <code>.dalang/project.toml</code> asks Dalang to run these commands as you. Nothing runs
          them until you accept.
        </p>
        <CodeBlock>{lines.join("\n")}</CodeBlock>
        <div className="form-actions">
          <Button
            busy={accept.isPending}
            onClick={() => accept.mutate({ commands: project.unaccepted })}
          >
            Accept commands
          </Button>
        </div>
      </div>
    </Notice>
  );
}
