import type { ReactNode } from "react";
import type { Crew, Specialist } from "../model/api";
import { useCrewView, type CrewTab } from "../model/view";
import { specialistLook } from "../model/words";

interface ChosenProps {
  crew: Crew;
  tab: CrewTab;
  children: (specialist: Specialist) => ReactNode;
}

/** A view of one specialist. A phone has no tree beside it to choose from. */
export function Chosen({ crew: { specialists }, tab, children }: ChosenProps) {
  const [{ who }, { show }] = useCrewView();
  const chosen =
    specialists.find(({ prefix }) => prefix === who) ??
    specialists.find(({ run_id }) => run_id) ??
    specialists[0]!;
  return (
    <>
      <select
        className="input narrow-only"
        aria-label="Specialist"
        value={chosen.prefix}
        onChange={({ target }) => show({ tab, who: target.value }, true)}
      >
        {specialists.map((each) => (
          <option key={each.prefix} value={each.prefix}>
            {each.prefix} ({specialistLook(each).label})
          </option>
        ))}
      </select>
      {children(chosen)}
    </>
  );
}
