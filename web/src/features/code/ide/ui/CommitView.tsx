import { Link } from "@tanstack/react-router";
import { useId } from "react";
import { Changes } from "@/features/work/review/ui/Changes";
import { useGet } from "@/shared/api/hooks";
import { shortCommit } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { useBranches } from "../model/api";
import { useCodeView } from "../model/view";
import { Refs } from "./CommitRow";

interface Ends {
  project: string;
  before: string;
  after: string;
}

const shortened = (revision: string) =>
  /^[0-9a-f]{40,}$/.test(revision) ? shortCommit(revision) : revision;

export function CommitView({ project, rev }: { project: string; rev: string }) {
  const query = useGet("/api/projects/{project_id}/commit", {
    path: { project_id: project },
    query: { rev },
  });
  return (
    <Loaded query={query}>
      {({ id, subject, body, author, time, parents, refs, changes }) => (
        <>
          <header className="stack tight">
            <h2>{subject}</h2>
            <p className="meta">
              <code>{id.slice(0, 12)}</code>
              <span>{author}</span>
              <Ago time={time} />
              {parents.map((commit) => (
                <span key={commit}>
                  <Link to="." search={{ project, tab: "graph", commit }} className="link">
                    parent {shortCommit(commit)}
                  </Link>
                </span>
              ))}
            </p>
            <p className="cluster">
              <Refs refs={refs} most={50} />
            </p>
            {body && <p className="prose lede">{body}</p>}
          </header>
          <Changes query={{ ...query, data: changes }} whenEmpty="This commit changes no file." />
        </>
      )}
    </Loaded>
  );
}

export function Comparison({ project, before, after }: Ends) {
  return (
    <>
      <header>
        <h2>
          From {shortened(before)} to {shortened(after)}
        </h2>
      </header>
      <Changes
        query={useGet("/api/projects/{project_id}/compare", {
          path: { project_id: project },
          query: { before, after },
        })}
        whenEmpty="Both have the same files."
      />
    </>
  );
}

export function CompareDialog({ project, before, after, onClose }: Ends & { onClose: () => void }) {
  const [, { show }] = useCodeView();
  const branches = useBranches(project).data?.branches ?? [];
  const list = useId();
  const field = { mono: true, required: true, list };
  return (
    <Dialog title="Compare" description="Each is a branch, a tag or a commit." onClose={onClose}>
      <Form
        draft={null}
        onSubmit={({ text }) => {
          show({ before: text("before"), after: text("after") });
          onClose();
        }}
      >
        <TextField label="From" name="before" defaultValue={before} {...field} />
        <TextField label="To" name="after" defaultValue={after} {...field} />
        <datalist id={list}>
          {branches.map(({ name, local }) => (
            <option key={name} value={local ? name : `origin/${name}`} />
          ))}
        </datalist>
        <div className="form-actions">
          <Button type="submit" variant="primary">
            Show the difference
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
