import { Pencil, Power, Trash2, Undo2 } from "lucide-react";
import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { Section } from "@/shared/ui/layout";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useChangeSubagent, useSubagents, type Subagent } from "../model/api";
import { POLICIES } from "../model/draft";
import { SubagentDialog } from "./SubagentDialog";

const ORIGINS: Record<Subagent["origin"], string> = {
  "built-in": "built in",
  edited: "built in, edited",
  global: "yours",
  project: "this project’s",
};

export function SubagentList({ project }: { project?: string }) {
  return (
    <Loaded query={useSubagents(project)}>
      {(all) =>
        [true, false].map((enabled) => {
          const some = all.filter((subagent) => subagent.enabled === enabled);
          const title = enabled ? "Given to runs" : "Switched off";
          return (
            some.length > 0 && (
              <Section key={title} title={title} count={some.length}>
                <ul className="card rows">
                  {some.map((subagent) => (
                    <Row key={subagent.name} subagent={subagent} project={project} />
                  ))}
                </ul>
              </Section>
            )
          );
        })
      }
    </Loaded>
  );
}

function Row({ subagent, project }: { subagent: Subagent; project?: string }) {
  const { name, enabled, origin } = subagent;
  const change = useChangeSubagent(name, project);
  const remove = useAction("delete", "/api/subagents/{name}", {
    path: { name },
    query: { project },
  });
  const [editing, setEditing] = useState(false);
  const [confirmation, confirm] = useConfirm();
  const isOwn = project ? origin === "project" : origin !== "built-in";
  const standsIn = origin === "edited" || subagent.shadows;
  const verb = standsIn ? "Undo your changes" : "Delete";
  return (
    <li className="row">
      <div className="grow">
        <strong>{name}</strong>
        <p className="prose">{subagent.description}</p>
        <p className="meta">
          <span>{POLICIES[subagent.policy]}</span>
          <span>{ORIGINS[origin]}</span>
          {subagent.model && <span>{subagent.model}</span>}
          {Object.entries(subagent.unavailable).map(([cli, why]) => (
            <span key={cli} title={why}>
              not for {cli}
            </span>
          ))}
        </p>
      </div>
      <Menu
        label={`Actions for ${name}`}
        items={[
          { label: "Edit", icon: Pencil, act: () => setEditing(true) },
          {
            label: enabled ? "Switch off" : "Switch on",
            icon: Power,
            act: () => change.mutate({ enabled: !enabled }),
          },
          isOwn && {
            label: verb,
            icon: standsIn ? Undo2 : Trash2,
            danger: true,
            act: () =>
              confirm({
                title: `${verb}: ${name}?`,
                impact: "Your definition is removed. Its record of use is kept.",
                verb,
                act: () => remove.mutate(),
              }),
          },
        ]}
      />
      {confirmation}
      {editing && (
        <SubagentDialog subagent={subagent} project={project} onClose={() => setEditing(false)} />
      )}
    </li>
  );
}
