import { Preview } from "@/features/base/markdown/ui/Preview";
import { Ago } from "@/shared/ui/Ago";
import { Empty, Loaded } from "@/shared/ui/states";
import { useContextDocument, type Crew, type Specialist } from "../model/api";
import { Chosen } from "./Chosen";

export function Context({ crew }: { crew: Crew }) {
  return (
    <Chosen crew={crew} tab="context">
      {(specialist) => <ContextDocument specialist={specialist} />}
    </Chosen>
  );
}

function ContextDocument({ specialist }: { specialist: Specialist }) {
  return (
    <Loaded query={useContextDocument(specialist)}>
      {({ prefix, text, saved_at }) =>
        text && saved_at ? (
          <Preview
            key={prefix}
            path={`${prefix}context.md`}
            text={text}
            actions={
              <span className="faint">
                Saved <Ago time={saved_at} />
              </span>
            }
          />
        ) : (
          <Empty title={`${prefix} has saved nothing yet`}>
            A specialist writes down what it did, what comes next and its guardrails, and is
            rehydrated from that.
          </Empty>
        )
      }
    </Loaded>
  );
}
