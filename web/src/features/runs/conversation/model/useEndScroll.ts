import { useEffect, useLayoutEffect, useRef, useState } from "react";

const NEAR_PX = 24;

/**
 * Keeps a box scrolled to its end until the reader scrolls up, and keeps the reader's place when
 * `start` changes because content came in above.
 */
export function useEndScroll(start: unknown) {
  const box = useRef<HTMLDivElement>(null);
  const place = useRef({ follows: true, top: 0, fromEnd: 0 });
  const [isAway, setAway] = useState(false);

  function follow(follows: boolean) {
    place.current.follows = follows;
    setAway(!follows);
  }

  function toEnd() {
    follow(true);
    box.current!.scrollTop = box.current!.scrollHeight;
  }

  useEffect(() => {
    const view = box.current!;
    function note() {
      const { scrollTop: top, scrollHeight, clientHeight } = view;
      const fromEnd = scrollHeight - top;
      if (fromEnd - clientHeight < NEAR_PX) follow(true);
      else if (top < place.current.top || !place.current.follows) follow(false);
      Object.assign(place.current, { top, fromEnd });
    }
    const sizes = new ResizeObserver(() => {
      if (place.current.follows) view.scrollTop = view.scrollHeight;
      note();
    });
    // What the reader unfolds must stay in view.
    function stay({ target }: Event) {
      if ((target as Element).closest("[aria-expanded=false]")) place.current.follows = false;
    }
    sizes.observe(view);
    sizes.observe(view.firstElementChild!);
    view.addEventListener("scroll", note, { passive: true });
    view.addEventListener("click", stay);
    return () => {
      sizes.disconnect();
      view.removeEventListener("scroll", note);
      view.removeEventListener("click", stay);
    };
  }, []);

  useLayoutEffect(() => {
    const { follows, fromEnd } = place.current;
    box.current!.scrollTop = box.current!.scrollHeight - (follows ? 0 : fromEnd);
  }, [start]);

  return { box, isAway, toEnd };
}
