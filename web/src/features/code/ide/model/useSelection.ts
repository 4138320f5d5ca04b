import { useState } from "react";

/** Ticked rows. One that is no longer among `available` does not count. */
export function useSelection(available: string[]) {
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  return {
    chosen: available.filter((key) => ticked.has(key)),
    choose: (keys: string[]) => setTicked(new Set(keys)),
    box: (key: string) => ({
      checked: ticked.has(key) && available.includes(key),
      disabled: !available.includes(key),
      onChange: () => {
        const next = new Set(ticked);
        if (!next.delete(key)) next.add(key);
        setTicked(next);
      },
    }),
  };
}
