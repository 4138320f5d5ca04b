import { useLocation } from "@tanstack/react-router";
import { useShownAreas } from "@/features/base/areas/model/api";
import { OPTIONAL, type Place } from "./places";

/** Whether a place belongs in a menu: it is not optional, its area is shown, or it is open. */
export function useIsShown(): (place: Place) => boolean {
  const shown = useShownAreas().flatMap((area) => OPTIONAL[area]);
  const optional = Object.values(OPTIONAL).flat();
  const path = useLocation({ select: ({ pathname }) => pathname });
  return (place) => !optional.includes(place) || shown.includes(place) || path.startsWith(place.to);
}
