import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { CodeBlock, Fold } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useEnvironment } from "../model/api";

/** The names of a project's variables. Their values never reach the page. */
export function ProjectEnvironment({ id }: { id: string }) {
  const query = useEnvironment(id);
  const forget = useAction("delete", "/api/projects/{project_id}/environment", {
    path: { project_id: id },
  });
  const [confirmation, confirm] = useConfirm();
  const askToForget = () =>
    confirm({
      title: "Forget these variables?",
      impact: "Its agents and commands get the server’s, until you next work on it from a shell.",
      verb: "Forget",
      act: () => forget.mutate(),
    });
  return (
    <Loaded query={query}>
      {({ names, taken_at, taken_in }) => (
        <div className="card padded stack">
          <div className="prose">
            {taken_at ? (
              <p>
                Agents and commands get the variables that your shell had in <code>{taken_in}</code>
                , <Ago time={taken_at} />. To refresh them, run this in the project’s folder:
              </p>
            ) : (
              <p>
                Agents and commands get the server’s variables, and the checkout’s{" "}
                <code>.venv</code> if it has one. To give them your shell’s, run this in the
                project’s folder:
              </p>
            )}
          </div>
          <CodeBlock>dalang project env --refresh</CodeBlock>
          <Fold title="Variables" aside={names.length}>
            <CodeBlock>{names.join("\n")}</CodeBlock>
          </Fold>
          {taken_at && (
            <div className="form-actions">
              <Button onClick={askToForget}>Forget them</Button>
            </div>
          )}
          {confirmation}
        </div>
      )}
    </Loaded>
  );
}
