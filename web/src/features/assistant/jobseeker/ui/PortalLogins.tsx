import { Monitor } from "lucide-react";
import { useDay, useWords } from "@/features/people/enduser/model/words";
import { Shown } from "@/features/people/enduser/ui/Problem";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Badge } from "@/shared/ui/status";
import { useLogins, useOfferedPortals } from "../model/api";

const LOOKS = {
  connected: ["Connected", "complete"],
  connecting: ["Connecting…", "working"],
  disconnected: ["Not connected", "quiet"],
  expired: ["Expired", "attention"],
  // With no login cookie named, the agent skips it, so signing in would do nothing.
  skipped: ["Not supported yet", "quiet"],
} as const;

export function PortalLogins({ openScreen }: { openScreen?: () => void }) {
  const t = useWords();
  const day = useDay();
  const portals = useOfferedPortals().data ?? [];
  return (
    <Section
      title={t("Portals")}
      aside={
        openScreen && (
          <Button icon={Monitor} onClick={openScreen}>
            {t("Open the screen")}
          </Button>
        )
      }
    >
      <p className="lede">
        {t(
          "Sign in to each portal yourself, on the remote screen. The assistant never asks for a password.",
        )}
      </p>
      <Shown query={useLogins()}>
        {(logins) => (
          <ul className="card rows">
            {portals.map(({ slug, name, domain, marker_name }) => {
              const login = logins.find(({ portal }) => portal === slug);
              const [label, tone] =
                LOOKS[login?.status ?? (marker_name ? "disconnected" : "skipped")];
              return (
                <li key={slug} className="row">
                  <div className="grow">
                    <strong>{name}</strong>
                    <p className="meta">
                      <span>{login?.display_name ?? domain}</span>
                      {!!login?.verified_at && (
                        <span>{t("Checked {}", day(login.verified_at))}</span>
                      )}
                    </p>
                  </div>
                  <Badge label={t(label)} tone={tone} />
                </li>
              );
            })}
          </ul>
        )}
      </Shown>
    </Section>
  );
}
