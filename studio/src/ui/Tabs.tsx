import type { LucideIcon } from "lucide-react";
import { Tabs as Radix } from "radix-ui";

interface Props<Name extends string> {
  names: readonly Name[];
  icons?: Record<Name, LucideIcon>;
  value: Name | null;
  onChange: (name: Name) => void;
  vertical?: boolean;
}

export function Tabs<Name extends string>({
  names,
  icons,
  value,
  onChange,
  vertical,
}: Props<Name>) {
  return (
    <Radix.Root
      value={value ?? ""}
      orientation={vertical ? "vertical" : "horizontal"}
      activationMode="manual"
      onValueChange={(name) => onChange(name as Name)}
    >
      <Radix.List className="tabs">
        {names.map((name) => {
          const Icon: LucideIcon | undefined = icons?.[name];
          return (
            <Radix.Trigger key={name} value={name} aria-controls={undefined}>
              {Icon && <Icon />}
              {name}
            </Radix.Trigger>
          );
        })}
      </Radix.List>
    </Radix.Root>
  );
}
