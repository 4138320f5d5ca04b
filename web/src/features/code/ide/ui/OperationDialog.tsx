import { useAction } from "@/shared/api/hooks";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import { Form, Submit } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { useBranches, type Operation } from "../model/api";
import { useCodeView } from "../model/view";

export interface Proposal {
  kind: Operation["kind"];
  revision?: string;
  label?: string;
}

const REWRITES = "This rewrites the branch. A copy of it is kept, and nothing is pushed.";
const WORDS = {
  merge: {
    verb: "Merge",
    field: "Into the branch",
    impact: "No tests are run, and nothing is pushed.",
  },
  rebase: { verb: "Rebase", field: "The branch to rebase", impact: REWRITES },
  pull: {
    verb: "Pull",
    field: "Into the branch",
    impact: "It fetches, and merges what the branch follows.",
  },
  drop: { verb: "Drop", field: "From the branch", impact: REWRITES },
};

export function OperationDialog(props: Proposal & { project: string; onClose: () => void }) {
  const { project, kind, revision, label = "", onClose } = props;
  const { verb, field, impact } = WORDS[kind];
  const start = useAction("post", "/api/projects/{project_id}/git-operations", {
    path: { project_id: project },
    inline: true,
  });
  const [, { show }] = useCodeView();
  const onSuccess = () => {
    onClose();
    show({}); // on a phone, an open commit would hide how it goes
  };
  return (
    <Dialog
      title={`${verb} ${kind === "rebase" ? "onto " : ""}${label}`.trim()}
      description={`${impact} It is worked out in a separate worktree, and your uncommitted work stays as it is.`}
      onClose={onClose}
    >
      <Loaded query={useBranches(project)}>
        {({ branches, current }) => (
          <Form
            draft={null}
            onSubmit={({ text }) =>
              start.mutate({ kind, revision, branch: text("branch") }, { onSuccess })
            }
          >
            <SelectField label={field} name="branch" defaultValue={current ?? undefined}>
              {branches.map(({ name, local }) => local && <option key={name}>{name}</option>)}
            </SelectField>
            <Submit
              verb={verb}
              request={start}
              variant={impact === REWRITES ? "danger" : "primary"}
            />
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}
