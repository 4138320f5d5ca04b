import { Button } from "@/shared/ui/Button";
import { TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { CodeBlock, Facts } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { ErrorNotice, Notice } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useHostActions, useLoginKey, type Host } from "../model/api";
import { HOST_LOOKS } from "../model/words";
import "./hosts.css";

/** What stands between Dalang and the host, if anything does. */
export function HostAccess({ host }: { host: Host }) {
  if (host.offered_fingerprint) return <Trust host={host} offered={host.offered_fingerprint} />;
  if (host.state === "refused") return <Authorize host={host} />;
  const detail = host.detail ?? (!host.fingerprint && "Check it now, to see its key and trust it.");
  return detail && <Notice tone={HOST_LOOKS[host.state].tone}>{detail}</Notice>;
}

function Trust({ host, offered }: { host: Host; offered: string }) {
  const { trust } = useHostActions(host.id);
  const [confirmation, confirm] = useConfirm();
  const act = () => trust.mutate({ fingerprint: offered });
  const replace = () =>
    confirm({
      title: "Replace the pinned key?",
      impact: "Dalang will log in to whichever server holds the new key, and no longer to the old.",
      verb: "Replace",
      act,
    });
  return (
    <section className="card padded call stack" data-tone={HOST_LOOKS[host.state].tone}>
      <h2>{host.fingerprint ? "Its key has changed" : "Is this its key?"}</h2>
      {host.detail && <p className="prose">{host.detail}</p>}
      <Facts
        facts={{
          "It shows": <code>{offered}</code>,
          Pinned: host.fingerprint && <code>{host.fingerprint}</code>,
        }}
      />
      <p className="lede">On the server itself, this prints the keys that are truly its own:</p>
      <CodeBlock>cat /etc/ssh/ssh_host_*.pub | ssh-keygen -lf -</CodeBlock>
      <div className="form-actions">
        <Button
          variant={host.fingerprint ? "danger" : "primary"}
          busy={trust.isPending}
          onClick={host.fingerprint ? replace : act}
        >
          Trust this key
        </Button>
      </div>
      {confirmation}
    </section>
  );
}

function Authorize({ host }: { host: Host }) {
  const { authorize } = useHostActions(host.id);
  return (
    <section className="card padded call stack host-key" data-tone="attention">
      <h2>Authorize Dalang’s key</h2>
      <p className="prose">{host.detail}</p>
      <Loaded query={useLoginKey(host)}>{(key) => <CodeBlock>{key.public_key}</CodeBlock>}</Loaded>
      <Form draft={null} onSubmit={({ text }) => authorize.mutate({ password: text("password") })}>
        <TextField
          label={`Or give the password of ${host.user}`}
          hint="It is used once, to add the key, and is not kept."
          name="password"
          type="password"
          autoComplete="off"
          required
        />
        <ErrorNotice error={authorize.error} />
        <div className="form-actions">
          <Button type="submit" busy={authorize.isPending}>
            Add the key
          </Button>
        </div>
      </Form>
    </section>
  );
}
