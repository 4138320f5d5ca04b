import { FileUp } from "lucide-react";
import { explain } from "@/features/people/enduser/model/problems";
import { language, useWords } from "@/features/people/enduser/model/words";
import { Problem } from "@/features/people/enduser/ui/Problem";
import { useFileText } from "@/shared/lib/files";
import { useStore } from "@/shared/lib/store";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { FilePicker } from "@/shared/ui/FilePicker";
import { Form } from "@/shared/ui/Form";
import { Notice } from "@/shared/ui/status";
import { useImportJobs, useQueueJob, type Whose } from "../model/api";

export function AddJobs({ user, onClose }: { user: Whose; onClose: () => void }) {
  const t = useWords();
  const current = useStore(language);
  const [queue, file, importing] = [useQueueJob(user), useFileText(), useImportJobs(user)];
  const done = importing.data;
  return (
    <Dialog
      title={t("Add jobs")}
      description={t("One job, or a CSV file with the columns job_url, job_title and company.")}
      onClose={onClose}
    >
      <Form
        draft={`add jobs ${user}`}
        onSubmit={({ text }) =>
          queue.mutate(
            { job_url: text("url"), job_title: text("title"), company: text("company") },
            { onSuccess: onClose },
          )
        }
      >
        <TextField label={t("Link")} name="url" type="url" required placeholder="https://" />
        <div className="field-row">
          <TextField label={t("Position")} name="title" />
          <TextField label={t("Company")} name="company" />
        </div>
        <Problem error={file.error ?? importing.error ?? queue.error} />
        {done && (
          <Notice tone={done.refused.length ? "attention" : "complete"}>
            <p>{t("Queued: {}. On the list already: {}.", done.added, done.duplicates)}</p>
            {done.ignored_columns.length > 0 && (
              <p>{t("Columns left out: {}", done.ignored_columns.join(", "))}</p>
            )}
            {done.refused.map(({ line, reason }) => (
              <p key={line}>{t("Line {}: {}", line, explain({ message: reason }, current))}</p>
            ))}
          </Notice>
        )}
        <div className="form-actions">
          <FilePicker
            icon={FileUp}
            accept=".csv,.tsv,.txt"
            busy={importing.isPending}
            onPick={(picked) =>
              file.mutate(picked, { onSuccess: (text) => importing.mutate(text) })
            }
          >
            {t("Choose a CSV file")}
          </FilePicker>
          <Button type="submit" variant="primary" busy={queue.isPending}>
            {t("Add to the queue")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
