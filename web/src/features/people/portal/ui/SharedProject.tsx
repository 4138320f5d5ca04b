import { Eye, Settings2, X } from "lucide-react";
import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { Button, IconButton } from "@/shared/ui/Button";
import { Dialog, FormDialog } from "@/shared/ui/Dialog";
import { TextArea, TextField } from "@/shared/ui/fields";
import { CodeBlock } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useDocuments, useRevoke, type PortalProject } from "../model/admin";

const PLURALS = { brainstorm: "brainstorms", ask: "questions" };

interface DialogProps {
  project: PortalProject;
  onClose: () => void;
}

export function SharedProject({ project }: { project: PortalProject }) {
  const revoke = useRevoke(project.project_id);
  const [open, setOpen] = useState<"terms" | "documents">();
  const [confirmation, confirm] = useConfirm();
  const close = () => setOpen(undefined);
  const askToRevoke = (email: string) =>
    confirm({
      title: `Take ${project.name} away from ${email}?`,
      impact: "They lose access at once. Their account stays, and so do their chats, for you.",
      verb: "Revoke",
      act: () => revoke.mutate(email),
    });
  return (
    <article className="card padded stack tight">
      <div className="cluster">
        <div className="grow portal-summary">
          <h3 className="prose">{project.name}</h3>
          <p className="meta">
            {project.quotas.map(({ kind, used, limit }) => (
              <span key={kind}>{`${used} of ${limit} ${PLURALS[kind]}`}</span>
            ))}
            <span>this month</span>
          </p>
        </div>
        <Button icon={Eye} onClick={() => setOpen("documents")}>
          What chats read
        </Button>
        <Button icon={Settings2} onClick={() => setOpen("terms")}>
          Terms
        </Button>
      </div>
      <ul>
        {project.clients.map((email) => (
          <li key={email} className="cluster">
            <span className="grow prose">{email}</span>
            <IconButton label={`Revoke ${email}`} icon={X} onClick={() => askToRevoke(email)} />
          </li>
        ))}
      </ul>
      {open === "terms" && <TermsDialog project={project} onClose={close} />}
      {open === "documents" && <DocumentsDialog project={project} onClose={close} />}
      {confirmation}
    </article>
  );
}

function TermsDialog({ project, onClose }: DialogProps) {
  const change = useAction("patch", "/api/portal/admin/projects/{project_id}", {
    path: { project_id: project.project_id },
    inline: true,
  });
  const monthly = { type: "number", min: 0, max: 10_000, placeholder: "As in the settings" };
  return (
    <FormDialog
      draft={`terms ${project.project_id}`}
      title={`Terms of ${project.name}`}
      description="Its clients share the quotas, which count chats started."
      onClose={onClose}
      verb="Save"
      request={change}
      onSubmit={({ text }) => {
        const count = (name: string) => (text(name) ? Number(text(name)) : null);
        const lines = text("documents").split("\n");
        const documents = lines.map((line) => line.trim()).filter(Boolean);
        change.mutate(
          { documents, brainstorms: count("brainstorms"), asks: count("asks") },
          { onSuccess: onClose },
        );
      }}
    >
      <div className="field-row">
        <TextField
          {...monthly}
          label="Brainstorms a month"
          name="brainstorms"
          defaultValue={project.brainstorms ?? ""}
        />
        <TextField
          {...monthly}
          label="Questions a month"
          name="asks"
          defaultValue={project.asks ?? ""}
        />
      </div>
      <TextArea
        label="Shared documents"
        hint="Markdown files or folders of the base branch, one a line. A client can learn all that they say."
        name="documents"
        rows={3}
        placeholder="docs/for-clients"
        autoCapitalize="off"
        spellCheck={false}
        defaultValue={project.documents.join("\n")}
      />
    </FormDialog>
  );
}

function DocumentsDialog({ project, onClose }: DialogProps) {
  return (
    <Dialog
      title="What chats read"
      description={`A chat about ${project.name} has these files and no others. The first two are what clients see in the portal.`}
      onClose={onClose}
    >
      <Loaded query={useDocuments(project.project_id)}>
        {(documents) =>
          documents.map(({ name, text }, index) => (
            <details key={name} open={index === 0}>
              <summary>{name}</summary>
              <CodeBlock>{text}</CodeBlock>
            </details>
          ))
        }
      </Loaded>
    </Dialog>
  );
}
