import { toast } from "sonner";
import { Checkbox, SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form, Submit } from "@/shared/ui/Form";
import { Section } from "@/shared/ui/layout";
import { PermissionOptions } from "@/shared/ui/PermissionOptions";
import { useChangeProject, type Project } from "../model/api";
import { changeOf, fieldsOf } from "../model/form";
import { FolderField } from "./FolderField";

const ORIGINS = { stored: "Stored in Dalang.", file: "From .dalang/project.toml.", default: "" };

export function ProjectForm({ project, agents }: { project: Project; agents: string[] }) {
  const change = useChangeProject(project.id);
  const values = fieldsOf(project);
  const field = (name: keyof typeof values, label: string, hint = "") => ({
    name,
    label,
    hint: `${hint} ${ORIGINS[project.origins[name] ?? "default"]}`.trim(),
    defaultValue: values[name],
  });
  const command = { rows: 1, className: "input mono", spellCheck: false, autoCapitalize: "off" };
  return (
    <Form
      draft={`project ${project.id}`}
      key={JSON.stringify([values, project.push_branches])}
      className="stack loose"
      onSubmit={(fields) =>
        change.mutate(changeOf(project, fields), { onSuccess: () => toast("Saved.") })
      }
    >
      <Section title="Agents and branch">
        <div className="card padded stack">
          <div className="field-row">
            <TextField {...field("name", "Name")} required />
            <TextField
              {...field("base_branch", "Branch", "Tasks start from it and land on it.")}
              placeholder={project.target_branch ?? ""}
              mono
            />
          </div>
          <TextField
            {...field(
              "branch_template",
              "Names of tasks’ branches",
              "With {slug}, {id}, {user}, {flow} or {date}.",
            )}
            placeholder="dalang/{id}"
            mono
          />
          <FolderField path={values.path} required={project.is_cloned} />
          <div className="field-row wordy">
            <SelectField {...field("agent", "Agent")}>
              <option value="">The default</option>
              {[...new Set([...agents, values.agent])].filter(Boolean).map((name) => (
                <option key={name}>{name}</option>
              ))}
            </SelectField>
            <SelectField {...field("permission_mode", "Permissions")}>
              <PermissionOptions />
            </SelectField>
          </div>
          <Checkbox
            name="push_branches"
            label="Keep each task’s branch on origin"
            hint="Its commits are pushed as they come, before anyone has tested or read them."
            defaultChecked={project.push_branches}
          />
        </div>
      </Section>
      <Section title="Commands">
        <div className="card padded stack">
          <TextArea {...command} {...field("verify", "Verify", "Must pass before work lands.")} />
          <TextArea {...command} {...field("setup", "Setup", "Prepares each new worktree.")} />
          <TextArea {...command} {...field("teardown", "Teardown", "Runs before a removal.")} />
          <TextArea {...command} {...field("preview", "Preview", "Serves on $DALANG_PORT.")} />
          <TextArea
            {...command}
            {...field("copy", "Copy", "Untracked files for each worktree, one on each line.")}
          />
          <div className="field-row">
            <TextField {...field("verify_timeout", "Verify timeout", "Seconds.")} type="number" />
            <TextField {...field("setup_timeout", "Setup timeout", "Seconds.")} type="number" />
          </div>
        </div>
        <Submit verb="Save" request={change} />
      </Section>
    </Form>
  );
}
