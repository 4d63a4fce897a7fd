import { Switch as Radix } from "radix-ui";

export function Switch(props: Radix.SwitchProps) {
  return (
    <Radix.Root className="switch" {...props}>
      <Radix.Thumb />
    </Radix.Root>
  );
}
