import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { usePermissionRules, useRemoveRule } from "../model/api";

export function PermissionRules({ projectId }: { projectId: string }) {
  const remove = useRemoveRule();
  return (
    <Loaded query={usePermissionRules(projectId)}>
      {(rules) =>
        rules.length === 0 ? (
          <p className="nothing">Requests that you allow “always for this project” show here.</p>
        ) : (
          <ul className="card rows">
            {rules.map((rule) => (
              <li key={rule.id} className="row">
                <p className="grow prose">
                  {rule.tool} <code>{rule.subject || "(any use)"}</code>
                </p>
                <Button onClick={() => remove.mutate(rule.id)}>Ask again</Button>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
