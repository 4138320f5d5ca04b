import { toast } from "sonner";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Form } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { ErrorNotice } from "@/shared/ui/status";
import { useAgents } from "../model/api";
import { readModel, useAgentModels } from "../model/models";
import { ModelFields } from "./ModelFields";

/** The model and effort of each installed CLI, where a task names none. */
export function ModelDefaults() {
  const installed = useAgents().data?.filter(({ version }) => version) ?? [];
  return installed.map(({ name }) => <Defaults key={name} agent={name} />);
}

function Defaults({ agent }: { agent: string }) {
  const save = useAction("patch", "/api/agents/{agent}/models", { path: { agent }, inline: true });
  return (
    <Loaded query={useAgentModels(agent)}>
      {(defaults) => (
        <Form
          draft={null}
          className="card padded stack"
          aria-label={`Defaults of ${agent}`}
          onSubmit={(fields) =>
            save.mutate(readModel(fields), { onSuccess: () => toast("Saved for new runs.") })
          }
        >
          <div className="cluster">
            <h3 className="grow">Defaults of {agent}</h3>
            <Button type="submit" busy={save.isPending}>
              Save
            </Button>
          </div>
          <ModelFields agent={agent} chosen={defaults} unset="Its CLI’s default" />
          <ErrorNotice error={save.error} />
        </Form>
      )}
    </Loaded>
  );
}
