import { Link } from "@tanstack/react-router";

/** A row's title, which leads to its task's Landing tab. */
export function LandingLink({ to }: { to: { task_id: string; title: string } }) {
  return (
    <Link
      to="/tasks/$taskId"
      params={{ taskId: to.task_id }}
      search={{ tab: "landing" }}
      className="row-link"
    >
      {to.title}
    </Link>
  );
}
