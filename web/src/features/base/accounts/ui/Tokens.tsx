import { Plus } from "lucide-react";
import { useState } from "react";
import { useChangeSetting, useSettings } from "@/features/base/settings/model/api";
import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Checkbox } from "@/shared/ui/fields";
import { Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, ErrorNotice } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useTokens, type Token } from "../model/access";
import { MadeBy, Stopped } from "./Maker";
import { TokenDialog } from "./TokenDialog";

const SWITCH = "tokens.enabled";

export function Tokens() {
  const [adding, setAdding] = useState(false);
  const enabled = useSettings().data?.find(({ key }) => key === SWITCH)?.value !== false;
  const change = useChangeSetting(SWITCH);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      New token
    </Button>
  );
  return (
    <Section title="Tokens" aside={add}>
      <div className="card padded stack">
        <Checkbox
          label="Accept tokens"
          hint="Switch this off to stop them all at once, without revoking any."
          checked={enabled}
          onChange={({ target }) => change.mutate(target.checked)}
        />
        <ErrorNotice error={change.error} />
      </div>
      <Loaded query={useTokens()}>
        {(tokens) =>
          tokens.length === 0 ? (
            <p className="nothing">A token lets a program or an agent use the API.</p>
          ) : (
            <ul className="card rows">
              {tokens.map((token) => (
                <Row key={token.id} token={token} enabled={enabled} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {adding && <TokenDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function Row({ token, enabled }: { token: Token; enabled: boolean }) {
  const revoke = useAction("delete", "/api/tokens/{token_id}", { path: { token_id: token.id } });
  const [confirmation, confirm] = useConfirm();
  const idle = (token.expired && "Expired") || (!enabled && "Off");
  const ask = () =>
    confirm({
      title: `Revoke ${token.name}?`,
      impact:
        "Whatever uses it is cut off at once, and all that was made with it stops: logins, tokens, webhooks, cron jobs and machines. This cannot be undone.",
      verb: "Revoke",
      act: () => revoke.mutate(),
    });
  return (
    <li className="row">
      <div className="grow">
        <p className="prose">{token.name}</p>
        <p className="faint prose">
          {token.capabilities?.join(", ") ?? `All that ${token.email} can do`}
        </p>
        <p className="meta">
          <code>{token.id}</code>
          <MadeBy made={token} />
          <span>
            {token.last_used_at ? (
              <>
                used <Ago time={token.last_used_at} />
              </>
            ) : (
              "never used"
            )}
          </span>
          {token.expires_at && (
            <span>
              until {new Date(token.expires_at).toLocaleDateString([], { dateStyle: "medium" })}
            </span>
          )}
        </p>
        <Stopped made={token} remedy="Make a new one if it is still needed." />
      </div>
      {idle && <Badge label={idle} tone="attention" />}
      <Button onClick={ask}>Revoke</Button>
      {confirmation}
    </li>
  );
}
