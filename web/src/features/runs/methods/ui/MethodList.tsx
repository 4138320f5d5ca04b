import { useNavigate } from "@tanstack/react-router";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { lacking, useMethods, type Method, type Readiness } from "../model/api";

export function MethodList() {
  return (
    <Loaded query={useMethods()}>
      {(methods) => (
        <ul className="card rows">
          {methods.map((method) => (
            <li key={method.id} className="row">
              <div className="grow stack tight">
                <h3>{method.title}</h3>
                <p className="faint">{method.description}</p>
                {method.packages.length > 0 &&
                  method.readiness.map((each) => (
                    <OfAgent key={each.agent} method={method} readiness={each} />
                  ))}
              </div>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

function OfAgent({ method, readiness }: { method: Method; readiness: Readiness }) {
  const install = useAction("post", "/api/methods/{method_id}/install", {
    path: { method_id: method.id },
  });
  const navigate = useNavigate();
  const { agent, ready, install_command } = readiness;
  return (
    <div className="cluster">
      <p className="grow prose">{ready ? agent : `${agent} lacks ${lacking(readiness)}.`}</p>
      {ready && <Badge label="Installed" tone="complete" />}
      {!ready && install_command && (
        <Button
          aria-label={`Install ${method.title} for ${agent}`}
          title={install_command}
          busy={install.isPending}
          onClick={() =>
            install.mutate(
              { agent },
              {
                onSuccess: ({ id }) => void navigate({ to: "/runs/$runId", params: { runId: id } }),
              },
            )
          }
        >
          Install
        </Button>
      )}
    </div>
  );
}
