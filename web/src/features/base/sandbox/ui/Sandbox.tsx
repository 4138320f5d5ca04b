import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { splitList } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Checkbox, TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, ErrorNotice } from "@/shared/ui/status";
import { useSandbox, type SandboxState } from "../model/api";

export function Sandbox() {
  return (
    <Section title="Sandbox">
      <Loaded query={useSandbox()}>{(state) => <Controls state={state} />}</Loaded>
    </Section>
  );
}

function hint({ problem, required, enabled }: SandboxState): string {
  if (problem) return problem;
  if (required) return "The server is in production mode, so this stays on.";
  return enabled
    ? "Each sees only its worktree, and reaches only its CLI’s own hosts and those below."
    : "Now only an agent’s commands are confined, as its permission mode says.";
}

function Controls({ state }: { state: SandboxState }) {
  const change = useAction("patch", "/api/sandbox", { inline: true });
  const [typed, setTyped] = useState("");
  const allowTyped = () =>
    change.mutate({ allow: splitList(typed) }, { onSuccess: () => setTyped("") });
  return (
    <>
      <div className="card padded stack">
        <Checkbox
          label="Confine agents and projects’ commands"
          hint={hint(state)}
          checked={state.enabled}
          disabled={state.required || (!!state.problem && !state.enabled)}
          onChange={({ target }) => change.mutate({ enabled: target.checked })}
        />
        {state.enabled && (
          <Form draft="allowed host" onSubmit={allowTyped}>
            <TextField
              label="Allow a host"
              hint="Such as pypi.org, *.example.com or localhost:5432."
              mono
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
            />
            {typed.trim() && (
              <div className="form-actions reversed">
                <Button type="submit" variant="primary" busy={change.isPending}>
                  Allow
                </Button>
              </div>
            )}
          </Form>
        )}
        <ErrorNotice error={change.error} />
      </div>
      {state.enabled && state.refused.length + state.hosts.length > 0 && (
        <ul className="card rows" aria-label="Hosts">
          {state.refused.map(({ host, by, time }) => (
            <li key={`refused ${host}`} className="row">
              <div className="grow">
                <code>{host}</code>
                <p className="meta">
                  <span>{by}</span>
                  <Ago time={time} />
                </p>
              </div>
              <Badge label="Refused" tone="failed" />
              <Button aria-label={`Allow ${host}`} onClick={() => change.mutate({ allow: [host] })}>
                Allow
              </Button>
            </li>
          ))}
          {state.hosts.map((host) => (
            <li key={host} className="row">
              <code className="grow">{host}</code>
              <Button
                variant="quiet"
                aria-label={`Remove ${host}`}
                onClick={() => change.mutate({ disallow: [host] })}
              >
                Remove
              </Button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
