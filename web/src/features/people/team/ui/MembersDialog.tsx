import { Trash2 } from "lucide-react";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { IconButton } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { Form, Submit } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useMemberActions, useMembers, type Member } from "../model/api";

export function MembersDialog({ onClose }: { onClose: () => void }) {
  const add = useAction("post", "/api/members", { inline: true });
  return (
    <Dialog
      title="Members"
      description="The people whom cards are given to. Adding one makes no account."
      onClose={onClose}
    >
      <Form
        draft="new member"
        key={add.data?.email}
        onSubmit={({ text }) => add.mutate({ email: text("email"), name: text("name") || null })}
      >
        <div className="field-row">
          <TextField label="Email" name="email" type="email" hint="It cannot change." required />
          <TextField label="Name" name="name" maxLength={100} />
        </div>
        <Submit verb="Add member" request={add} />
      </Form>
      <Loaded query={useMembers()}>
        {(members) =>
          members.length > 0 && (
            <ul className="card rows">
              {members.map((member) => (
                <Row key={member.email} member={member} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function Row({ member: { email, name, cards } }: { member: Member }) {
  const { rename, remove } = useMemberActions(email);
  const [confirmation, confirm] = useConfirm();
  return (
    <li className="row">
      <div className="stack tight grow">
        <input
          key={name}
          className="input"
          aria-label={`Name of ${email}`}
          defaultValue={name}
          maxLength={100}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
          onBlur={({ target }) => target.value !== name && rename.mutate({ name: target.value })}
        />
        <p className="meta">
          <span>{email}</span>
          <span>{plural(cards, "card")}</span>
        </p>
      </div>
      <IconButton
        label={`Remove ${email}`}
        icon={Trash2}
        onClick={() =>
          confirm({
            title: `Remove ${name}?`,
            impact: `${plural(cards, "card")} will have no assignee. No card is deleted.`,
            verb: "Remove",
            act: () => remove.mutate(),
          })
        }
      />
      {confirmation}
    </li>
  );
}
