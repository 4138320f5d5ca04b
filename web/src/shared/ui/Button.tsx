import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  /** For a button that makes a request: whether that is on its way. */
  busy?: boolean;
}

export function Button({ variant, icon: Icon, busy, className, children, ...rest }: ButtonProps) {
  const sends = busy !== undefined || rest.type === "submit";
  return (
    <button
      type="button"
      {...rest}
      // The request may be over, and another row's button in this place, before a double click is.
      onClick={(click) =>
        sends && click.detail > 1 ? click.preventDefault() : rest.onClick?.(click)
      }
      className={clsx("button", variant, className)}
      disabled={busy || rest.disabled}
      aria-busy={busy}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  className,
  ...rest
}: ButtonProps & { label: string; icon: LucideIcon }) {
  return (
    <Button
      variant="quiet"
      aria-label={label}
      title={label}
      className={clsx("icon", className)}
      {...rest}
    />
  );
}
