import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "wouter";

export type Look = "plain" | "primary" | "danger" | "quiet";

interface ButtonProps extends ComponentProps<"button"> {
  look?: Look;
  icon?: LucideIcon;
  /** Shows a spinner and takes no clicks, but keeps the focus. */
  busy?: boolean;
}

export function Button({ look = "plain", icon: Icon, busy, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${look}`}
      aria-disabled={busy}
      {...rest}
      onClick={busy ? (event) => event.preventDefault() : rest.onClick}
    >
      {busy ? <LoaderCircle className="spins" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button className="button quiet square" aria-label={label} title={label} {...rest} />;
}

interface LinkButtonProps {
  href: string;
  look?: Look;
  icon?: LucideIcon;
  children: ReactNode;
}

export function LinkButton({ href, look = "plain", icon: Icon, children }: LinkButtonProps) {
  return (
    <Link href={href} className={`button ${look}`}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
