import { Dialog } from "../ui/Dialog";
import { Keys } from "../ui/Tip";
import { COMMANDS } from "./commands";
import { openDialog } from "./panels";

export function Shortcuts() {
  return (
    <Dialog title="Keyboard shortcuts" onClose={() => openDialog(null)}>
      <ul className="dialog-body shortcuts">
        {Object.values(COMMANDS).map(({ label, keys }) => (
          <li key={label} className="row">
            <span className="grow">{label}</span>
            <Keys keys={keys[0] ?? ""} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
