import clsx from "clsx";
import { Check, Copy, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { Tip } from "./Tip";

interface Props extends ComponentProps<"button"> {
  look?: "plain" | "ghost" | "primary" | "danger";
  icon?: LucideIcon;
}

export function Button({ look = "plain", icon: Icon, className, children, ...rest }: Props) {
  return (
    <button type="button" className={clsx("button", look, className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconProps extends Props {
  label: string;
  keys?: string;
  small?: boolean;
}

export function IconButton({ label, keys, small, className, ...rest }: IconProps) {
  return (
    <Tip text={label} keys={keys}>
      <Button
        look="ghost"
        aria-label={label}
        className={clsx("square", { small }, className)}
        {...rest}
      />
    </Tip>
  );
}

export function CopyButton({ text }: { text: () => string }) {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      small
      className="nodrag"
      label={copied ? "Copied" : "Copy"}
      icon={copied ? Check : Copy}

      onClick={() => navigator.clipboard.writeText(text()).then(() => setCopied(true))}
      onPointerLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    />
  );
}
