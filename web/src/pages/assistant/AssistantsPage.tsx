import { ArrowLeft, Plus } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useGateway, type Assistant } from "@/features/assistant/model/admin";
import { readAssistantsView } from "@/features/assistant/model/view";
import { AssistantDialog } from "@/features/assistant/ui/AssistantDialog";
import { AssistantList } from "@/features/assistant/ui/AssistantList";
import { Behaviour } from "@/features/assistant/ui/Behaviour";
import { Applications } from "@/features/assistant/jobseeker/ui/Applications";
import { PortalRegistry } from "@/features/assistant/jobseeker/ui/PortalRegistry";
import { useView } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";
import { Loaded } from "@/shared/ui/states";

export function AssistantsPage(): ReactElement {
  const gateway = useGateway();
  const [{ view = "users" }, { change }] = useView(readAssistantsView);
  const [adding, setAdding] = useState(false);
  const [shown, showJobs] = useState<Assistant>();
  const seeking = gateway.data?.services.includes("jobseeker");
  const url = gateway.data?.page_url;
  if (shown) {
    return (
      <Page
        reading
        title={shown.email}
        actions={
          <Button icon={ArrowLeft} onClick={() => showJobs(undefined)}>
            All users
          </Button>
        }
      >
        <Applications user={shown.user_id} />
      </Page>
    );
  }
  return (
    <Page
      reading
      title="Assistants"
      lede={
        <>
          A personal agent for each end user, at{" "}
          <a className="link prose" href={url} target="_blank" rel="noreferrer">
            {url}
          </a>
        </>
      }
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          Set up a user
        </Button>
      }
    >
      <div>
        <Segmented
          label="View"
          value={view}
          options={{
            users: "Users",
            behaviour: "Scope and schedule",
            ...(seeking && { portals: "Portals" }),
          }}
          onChange={(view) => change({ view })}
        />
      </div>
      {view === "users" && <AssistantList showJobs={seeking ? showJobs : undefined} />}
      {view === "behaviour" && (
        <Loaded query={gateway}>{(data) => <Behaviour gateway={data} />}</Loaded>
      )}
      {view === "portals" && <PortalRegistry />}
      {adding && <AssistantDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
