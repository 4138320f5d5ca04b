import { useState } from "react";
import { dropDraft, listDrafts } from "@/shared/lib/drafts";
import { textsOf } from "@/shared/lib/useDraft";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { CodeBlock } from "@/shared/ui/layout";

const withText = () => listDrafts().filter(({ draft }) => textsOf(draft).length > 0);

/** The way back to text whose form has gone, such as the answer to a question that was closed. */
export function UnsentText() {
  const [drafts, setDrafts] = useState(withText);
  if (drafts.length === 0) return <p className="nothing">Everything that you typed was sent.</p>;
  return (
    <ul className="stack">
      {drafts.map(({ name, at, draft }) => (
        <li key={name} className="stack tight">
          <div className="cluster">
            <p className="meta grow">
              <span>{name.replace(/ (undefined|\{.*)/g, "")}</span>
              <Ago time={new Date(at).toISOString()} />
            </p>
            <Button
              variant="quiet"
              onClick={() => {
                dropDraft(name, draft);
                setDrafts(withText());
              }}
            >
              Discard
            </Button>
          </div>
          <CodeBlock>{textsOf(draft).join("\n\n")}</CodeBlock>
        </li>
      ))}
    </ul>
  );
}
