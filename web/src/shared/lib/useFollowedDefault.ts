import { useEffect, useRef, useState } from "react";

type Default = string | number | boolean | readonly string[] | undefined;

/**
 * A field that was left alone follows its saved value when that changes elsewhere. React would keep
 * the old one, and the form's next Save would put it back unasked.
 */
export function useFollowedDefault(id: string, saved: Default): void {
  const before = useRef(saved);
  useEffect(() => {
    const [field, old] = [document.getElementById(id) as HTMLInputElement | null, before.current];
    before.current = saved;
    if (!field || old === saved) return;
    if (field.type === "checkbox") {
      if (field.checked === !!old) field.checked = !!saved;
    } else if (field.value === String(old ?? "")) field.value = String(saved ?? "");
  }, [id, saved]);
}

/** The same for a controlled field. */
export function useFollowedState(saved: string) {
  const [value, setValue] = useState(saved);
  const [before, setBefore] = useState(saved);
  if (before !== saved) {
    setBefore(saved);
    if (value === before) setValue(saved);
  }
  return [value, setValue] as const;
}
