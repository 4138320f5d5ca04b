import { Paperclip, X } from "lucide-react";
import { useState } from "react";
import { useGet } from "@/shared/api/hooks";
import { byteSize } from "@/shared/lib/text";
import { Button, IconButton } from "@/shared/ui/Button";
import { SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { FilePicker } from "@/shared/ui/FilePicker";
import { Form, type Submission } from "@/shared/ui/Form";
import { Page } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { ErrorNotice, Notice } from "@/shared/ui/status";
import { useSendTicket, type Center } from "./api";

export function TicketForm({ project }: { project: string }) {
  const query = useGet("/api/help/projects/{project_id}", { path: { project_id: project } });
  return (
    <Page reading title={query.data ? `${query.data.name}: help` : "Help"}>
      <Loaded query={query}>{(center) => <Fields project={project} center={center} />}</Loaded>
    </Page>
  );
}

/** What the server would refuse, said before anything is uploaded. */
function problemWith(files: File[], center: Center): string | undefined {
  const isKnown = ({ name }: File) =>
    center.extensions.some((extension) => name.toLowerCase().endsWith(`.${extension}`));
  const stranger = files.find((file) => !isKnown(file));
  if (stranger) return `${stranger.name} cannot be attached. Send an image, a PDF or a text file.`;
  if (files.length > center.most_files) return `The limit is ${center.most_files} files.`;
  if (files.reduce((sum, { size }) => sum + size, 0) > center.most_bytes)
    return `The files are too large: the limit is ${center.most_bytes / 2 ** 20} MiB in all.`;
}

function Fields({ project, center }: { project: string; center: Center }) {
  const send = useSendTicket(project);
  const [files, setFiles] = useState<File[]>([]);
  const refusal = problemWith(files, center);

  function submit({ text }: Submission) {
    const form = new FormData();
    for (const name of ["kind", "title", "body", "sender"]) form.append(name, text(name));
    for (const file of files) form.append("files", file);
    send.mutate(form, { onSuccess: ({ secret }) => location.assign(`#${secret}`) });
  }

  return (
    <Form draft={`ticket ${project}`} onSubmit={submit}>
      <p className="lede prose">{center.welcome || "Tell us what went wrong, or what you need."}</p>
      <SelectField label="What is it about?" name="kind">
        <option value="bug">Something is broken</option>
        <option value="help">A question or a wish</option>
      </SelectField>
      <TextField label="Summary" name="title" maxLength={center.longest_title} required />
      <TextArea
        label="Details"
        name="body"
        rows={7}
        hint="What you did, what happened, and what you expected. Leave out passwords."
      />
      <TextField
        label="How to reach you"
        name="sender"
        maxLength={254}
        autoComplete="email"
        hint="Optional. Either way, you get a link that shows your ticket’s progress."
      />
      <div className="cluster">
        <FilePicker
          multiple
          icon={Paperclip}
          accept={center.extensions.map((extension) => `.${extension}`).join()}
          onPick={(...picked) => setFiles([...files, ...picked])}
        >
          Attach files
        </FilePicker>
        <span className="faint">
          Up to {center.most_files} images, PDFs or text files, {center.most_bytes / 2 ** 20} MiB in
          all.
        </span>
      </div>
      {files.length > 0 && (
        <ul className="card rows">
          {files.map((file, index) => (
            <li key={index} className="row">
              <span className="grow prose">{file.name}</span>
              <span className="faint">{byteSize(file.size)}</span>
              <IconButton
                label={`Remove ${file.name}`}
                icon={X}
                onClick={() => setFiles(files.toSpliced(index, 1))}
              />
            </li>
          ))}
        </ul>
      )}
      {refusal ? <Notice tone="failed">{refusal}</Notice> : <ErrorNotice error={send.error} />}
      <div className="form-actions">
        <Button type="submit" variant="primary" busy={send.isPending} disabled={!!refusal}>
          Send
        </Button>
      </div>
    </Form>
  );
}
