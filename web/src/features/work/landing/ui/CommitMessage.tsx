import { useState } from "react";
import { useChangeTask, type TaskDetail } from "@/features/work/tasks/model/api";
import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { FormDialog } from "@/shared/ui/Dialog";
import { TextArea, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";

type Wording = Schemas["WordingOut"];

export const useWording = (task_id: string) =>
  useGet("/api/tasks/{task_id}/message", {
    path: { task_id },
    meta: { follows: ["task", "landing.changed"], about: task_id },
  });

/** What the task would land with, and the way to change it. */
export function CommitMessage({ task }: { task: TaskDetail }) {
  const wording = useWording(task.id).data;
  const change = useChangeTask(task.id);
  const [editing, setEditing] = useState(false);
  const close = () => setEditing(false);
  if (!wording) return null;
  return (
    <section className="card padded stack tight" aria-label="Commit message">
      <div className="cluster">
        <h2 className="eyebrow grow">Commit message</h2>
        <Button onClick={() => setEditing(true)}>Edit the message</Button>
      </div>
      <pre className="prose">{wording.commit_message}</pre>
      {editing && (
        <FormDialog
          draft={`message ${task.id}`}
          title="Edit the message"
          description="Empty a field to return to the agent’s words."
          verb="Save"
          request={change}
          onClose={close}
          onSubmit={(fields) => change.mutate(readWording(wording, fields), { onSuccess: close })}
        >
          <MessageField wording={wording} />
          <PullFields wording={wording} />
        </FormDialog>
      )}
    </section>
  );
}

export function MessageField({ wording }: { wording: Wording }) {
  return (
    <TextArea
      className="input mono"
      label="Commit message"
      name="commit_message"
      rows={6}
      defaultValue={wording.commit_message}
    />
  );
}

export function PullFields({ wording }: { wording: Wording }) {
  return (
    <>
      <TextField
        label="Title of its pull request"
        name="pull_title"
        maxLength={250}
        defaultValue={wording.pull_title}
      />
      <TextArea
        label="Description of its pull request"
        name="pull_body"
        rows={4}
        placeholder="The message’s body, in the repository’s template"
        defaultValue={wording.pull_body ?? ""}
      />
    </>
  );
}

/** Only what was edited, so that the rest keeps following the agent. */
export function readWording(wording: Wording, { text, checked }: Submission) {
  const names = ["commit_message", "pull_title", "pull_body"] as const;
  const edited = names.filter(
    (name) => checked(name) && text(name).replaceAll("\r\n", "\n") !== (wording[name] ?? ""),
  );
  return Object.fromEntries(edited.map((name) => [name, text(name)]));
}
