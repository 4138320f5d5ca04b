import { useEffect, useRef, useState, type ReactNode } from "react";

/** Holds its children's place, and draws them once they come near the viewport. */
export function WhenNear({ height, children }: { height: number; children: () => ReactNode }) {
  const placeholder = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(false);
  useEffect(() => {
    if (!placeholder.current) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setNear(true),
      { rootMargin: "800px", scrollMargin: "800px" } as IntersectionObserverInit,
    );
    observer.observe(placeholder.current);
    return () => observer.disconnect();
  }, [near]);
  return near ? children() : <div ref={placeholder} style={{ height }} />;
}
