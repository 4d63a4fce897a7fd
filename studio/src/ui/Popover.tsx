import { Popover as Radix } from "radix-ui";
import { type ReactElement, type ReactNode, useState } from "react";

interface Props {
  trigger: ReactElement;
  align?: "start" | "center" | "end";
  children: (close: () => void) => ReactNode;
}

export function Popover({ trigger, align = "start", children }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <Radix.Root open={open} onOpenChange={setOpen}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          className="floating nokey"
          align={align}
          sideOffset={6}
          collisionPadding={10}
        >
          {open && children(() => setOpen(false))}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface AtProps {
  at: { x: number; y: number };
  onClose: () => void;
  children: ReactNode;
}

/** A popover that opens at a point of the window. */
export function PopoverAt({ at, onClose, children }: AtProps) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Anchor style={{ position: "fixed", left: at.x, top: at.y }} />
      <Radix.Portal>
        <Radix.Content className="floating nokey" side="right" align="start" collisionPadding={10}>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
