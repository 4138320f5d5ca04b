import "@/shared/styles/index.css";
import { Store, useStore } from "@/shared/lib/store";
import { followTheme } from "@/shared/lib/theme";
import { mount } from "@/shared/ui/mount";
import { StatusPage } from "./StatusPage";
import { TicketForm } from "./TicketForm";
import "./help.css";

/** The address is /help/PROJECT, with a ticket's secret as its fragment. */
const project = location.pathname.split("/")[2] || "-";
const fragment = new Store(location.hash.slice(1));
addEventListener("hashchange", () => fragment.set(location.hash.slice(1)));

function HelpCenter() {
  const secret = useStore(fragment);
  return (
    <main className="help">
      {secret ? <StatusPage key={secret} secret={secret} /> : <TicketForm project={project} />}
    </main>
  );
}

followTheme();
mount(<HelpCenter />);
