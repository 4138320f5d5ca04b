import { Link } from "@tanstack/react-router";
import type { ComponentProps } from "react";
import type { Place } from "../model/place";

/** To a document of the library, on whichever page shows that. */
export function DocLink({
  path,
  at,
  ...rest
}: Pick<Place, "path" | "at"> & Pick<ComponentProps<"a">, "className" | "onClick" | "children">) {
  return <Link to="." search={(view) => ({ ...view, path, at })} {...rest} />;
}
