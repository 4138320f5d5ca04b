import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { whenServerIsUp } from "@/shared/api/outage";
import { useDark } from "@/shared/lib/theme";

export function Diagram({ source }: { source: string }) {
  const dark = useDark();
  const { data, error } = useQuery({
    queryKey: ["diagram", source, dark],
    queryFn: async () =>
      (await whenServerIsUp(() => import("../model/diagrams"))()).draw(source, dark),
  });
  const [isEnlarged, enlarge] = useState(false);
  if (data) {
    return (
      <div className="diagram-frame" tabIndex={isEnlarged ? 0 : undefined}>
        <img
          className="diagram"
          alt={`Diagram: ${source}`}
          onClick={() => enlarge(!isEnlarged)}
          {...data}
        />
      </div>
    );
  }
  return (
    <figure>
      <pre>
        <code>{source}</code>
      </pre>
      {error && (
        <figcaption className="faint">
          This diagram could not be drawn. {error.message.split("\n")[0]?.slice(0, 200)}
        </figcaption>
      )}
    </figure>
  );
}
