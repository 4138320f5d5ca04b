import type { Schemas } from "@/shared/api/client";
import type { Submission } from "@/shared/ui/Form";
import type { Project } from "./api";

/** A project's settings as the text of their fields. */
export function fieldsOf(project: Project) {
  return {
    name: project.name,
    path: project.is_cloned ? project.path : "",
    base_branch: project.base_branch ?? "",
    branch_template: project.branch_template ?? "",
    agent: project.agent ?? "",
    permission_mode: project.permission_mode,
    verify: project.verify ?? "",
    setup: project.setup ?? "",
    teardown: project.teardown ?? "",
    preview: project.preview ?? "",
    copy: project.copy.join("\n"),
    verify_timeout: String(project.verify_timeout),
    setup_timeout: String(project.setup_timeout),
  };
}

/** Only what was edited, so that a value from the repository's file keeps following that file. */
export function changeOf(project: Project, { text: typed, checked }: Submission) {
  const edited = Object.entries(fieldsOf(project))
    .filter(([name, before]) => typed(name) !== before)
    .map(([name]): [string, unknown] => [
      name,
      valueOf(name, typed(name), project.origins[name] === "file"),
    ]);
  const pushes = checked("push_branches");
  if (pushes !== project.push_branches) edited.push(["push_branches", pushes]);
  return Object.fromEntries(edited) as Schemas["ProjectChange"];
}

/** Emptying a stored value removes it; emptying one from the file switches that off. */
function valueOf(name: string, text: string, fromFile: boolean) {
  if (name.endsWith("_timeout")) return text ? Number(text) : null;
  if (text === "" && !fromFile) return null;
  return name === "copy" ? text.split("\n").filter((line) => line.trim()) : text;
}
