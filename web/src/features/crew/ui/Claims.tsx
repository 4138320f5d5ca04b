import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { timeOfDay } from "@/shared/lib/time";
import { Button } from "@/shared/ui/Button";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField, TextField } from "@/shared/ui/fields";
import { Empty, Loaded } from "@/shared/ui/states";
import { useConfirm } from "@/shared/ui/useConfirm";
import { PERSON, useClaims, useRelease, type Crew } from "../model/api";
import { nameOf } from "../model/words";
import { Name } from "./Name";

export function Claims({ crew }: { crew: Crew }) {
  const release = useRelease(crew.id);
  const [confirmation, confirm] = useConfirm();
  const [isClaiming, setClaiming] = useState(false);
  const takeAway = (name: string, holder: string) =>
    confirm({
      title: `Take ${name} from ${holder}?`,
      impact: "It may still be using it. The next in line gets the lease.",
      verb: "Revoke the claim",
      act: () => release.mutate({ name, force: true }),
    });
  return (
    <div className="stack crew-sheet">
      <Loaded query={useClaims(crew.id)}>
        {(claims) =>
          claims.length === 0 ? (
            <Empty title="Nothing is claimed">
              A specialist claims what only one may use at a time, such as staging.
            </Empty>
          ) : (
            <ul className="card rows">
              {claims.map(({ name, holder, purpose, expires_at, waiting, granted }) => (
                <li key={name} className="row">
                  <div className="grow">
                    <h3 className="prose">{name}</h3>
                    <p className="meta">
                      {holder && <Name crew={crew} address={holder} />}
                      {purpose && <span>{purpose}</span>}
                      {expires_at && <span>until {timeOfDay(expires_at)}</span>}
                      {waiting.length > 0 && <span>then {waiting.map(nameOf).join(", ")}</span>}
                    </p>
                  </div>
                  {granted || waiting.includes(PERSON) ? (
                    <Button onClick={() => release.mutate({ name, force: false })}>
                      {granted ? "Release" : "Stop waiting"}
                    </Button>
                  ) : (
                    holder && <Button onClick={() => takeAway(name, holder)}>Revoke</Button>
                  )}
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <div className="cluster">
        <Button onClick={() => setClaiming(true)}>Claim for yourself</Button>
      </div>
      {confirmation}
      {isClaiming && <ClaimDialog crew={crew} onClose={() => setClaiming(false)} />}
    </div>
  );
}

function ClaimDialog({ crew, onClose }: { crew: Crew; onClose: () => void }) {
  const claim = useAction("post", "/api/crew/claims", {
    query: { project: crew.id },
    inline: true,
  });
  return (
    <FormDialog
      draft={`claim ${crew.id}`}
      title="Claim for yourself"
      description="Specialists who claim it wait until you release it, or your lease ends."
      verb="Claim"
      request={claim}
      onClose={onClose}
      onSubmit={({ text }) =>
        claim.mutate(
          { name: text("name"), seconds: Number(text("seconds")) },
          { onSuccess: onClose },
        )
      }
    >
      <div className="field-row">
        <TextField label="Environment" name="name" placeholder="staging" mono required />
        <SelectField label="For" name="seconds" defaultValue={3600}>
          <option value={600}>Ten minutes</option>
          <option value={3600}>An hour</option>
          <option value={86_400}>A day</option>
        </SelectField>
      </div>
    </FormDialog>
  );
}
