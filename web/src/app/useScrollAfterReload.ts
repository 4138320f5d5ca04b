import { useElementScrollRestoration, useRouter } from "@tanstack/react-router";
import { useEffect, useState } from "react";

/** The router restores the scroll at once, when a page that was reloaded has no data to scroll. */
export function useScrollAfterReload(id: string): void {
  const router = useRouter();
  const [top] = useState(useElementScrollRestoration({ id })?.scrollY);
  useEffect(() => {
    if (!top) return;
    const box = document.getElementById(id)!;
    const growth = new MutationObserver(() => {
      box.scrollTop = top;
      if (box.scrollTop >= top - 1) stop();
    });
    const listening = new AbortController();
    const stopFollowing = router.subscribe(
      "onBeforeNavigate",
      ({ fromLocation }) => fromLocation && stop(),
    );
    function stop() {
      growth.disconnect();
      listening.abort();
      stopFollowing();
    }
    growth.observe(box, { childList: true, subtree: true });
    for (const type of ["wheel", "pointerdown", "keydown"])
      addEventListener(type, stop, { signal: listening.signal });
    return stop;
  }, [id, router, top]);
}
