import { Link } from "@tanstack/react-router";
import { Empty } from "@/shared/ui/states";

/** In place of a page about one project, when the address names none that exists. */
export function NoSuchProject({ hasOthers }: { hasOthers: boolean }) {
  return (
    <Empty
      title={hasOthers ? "No such project" : "No projects yet"}
      action={
        <Link to="/projects" className="button">
          Go to the projects
        </Link>
      }
    />
  );
}
