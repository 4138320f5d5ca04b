import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({ variant, icon: Icon, busy, className, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      {...rest}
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
