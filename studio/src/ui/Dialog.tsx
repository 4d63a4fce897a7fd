import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { Button } from "./Button";

interface Props {
  title: string;
  size?: "wide" | "full";
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, size, onClose, children }: Props) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim">
          <Radix.Content className={clsx("floating dialog", size)} aria-describedby={undefined}>
            <header className="row">
              <Radix.Title className="grow clip">{title}</Radix.Title>
              <Radix.Close asChild>
                <Button look="ghost" className="square" icon={X} aria-label="Close" tabIndex={-1} />
              </Radix.Close>
            </header>
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
