import dagre from "@dagrejs/dagre";
import type { Schemas } from "@/shared/api/client";

export const NODE = { width: 208, height: 78 };

/** A link that passes above or below every task runs in it. */
const MARGIN = 40;

interface Point {
  x: number;
  y: number;
}

/** Left to right, each task after those that it needs. */
export function layOut(ids: string[], edges: Schemas["Edge"][]) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 14, ranksep: 52, marginx: 16, marginy: MARGIN });
  for (const id of ids) graph.setNode(id, { ...NODE });
  for (const { needs_id, task_id } of edges) graph.setEdge(needs_id, task_id, {});
  dagre.layout(graph);

  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  const corner = (id: string): Point => {
    const { x, y } = graph.node(id) as Point;
    return { x: x - NODE.width / 2, y: y - NODE.height / 2 };
  };
  const path = ({ needs_id, task_id }: Schemas["Edge"]) => {
    const [from, to] = [corner(needs_id), corner(task_id)];
    const { points } = graph.edge(needs_id, task_id) as { points: Point[] };
    // The two points beside the ends only steer a straight line, and would kink a curve.
    return curve([
      { x: from.x + NODE.width, y: from.y + NODE.height / 2 },
      ...points
        .slice(2, -2)
        .flatMap(({ x, y }, index) =>
          index % 2 === 0 ? [-1, 1].map((side) => ({ x: x + (side * NODE.width) / 2, y })) : [],
        ),
      { x: to.x, y: to.y + NODE.height / 2 },
    ]);
  };
  return { width, height, corner, path };
}

function curve(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x},${y}`;
      const middle = (last.x + x) / 2;
      return `C${middle},${last.y} ${middle},${y} ${x},${y}`;
    })
    .join("");
}
