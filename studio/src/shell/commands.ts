/** Everything that has a key. Buttons and the list of shortcuts are made from this table. */

import { offerNodes } from "../canvas/adding";
import { select } from "../canvas/board";
import { actualSize, fit, screenBounds, zoomIn, zoomOut } from "../canvas/camera";
import { GRID } from "../canvas/geometry";
import { nudge, tidyUp } from "../canvas/placing";
import * as selection from "../canvas/selection";
import { focusMainField } from "../inspector/Inspector";
import { travel } from "../flow/edits";
import { useFlow } from "../flow/store";
import { toggleRun } from "../run/actions";
import { openDialog, openDrawer, toggleMinimap, toggleSides, usePanels } from "./panels";

interface Command {
  label: string;
  keys: string[];
  /** Missing where the browser's own event does the work. */
  act?: () => unknown;
  /** It works in a text field too, and with no canvas to act on. */
  anywhere?: boolean;
}

function offerInTheMiddle() {
  const { left, top, width, height } = screenBounds();
  offerNodes({ at: { x: left + width / 2 - 160, y: top + height / 4 }, unplaced: true });
}

const toggleDrawer = () => openDrawer(usePanels.getState().drawer ? null : "Chat");

export const COMMANDS = {
  run: { label: "Run or stop", keys: ["Mod+Enter"], act: toggleRun, anywhere: true },
  add: { label: "Add a node", keys: ["/", "Mod+K"], act: offerInTheMiddle },
  edit: { label: "Edit the selected node", keys: ["E"], act: focusMainField },
  undo: { label: "Undo", keys: ["Mod+Z"], act: () => travel("undo") },
  redo: { label: "Redo", keys: ["Mod+Shift+Z", "Mod+Y"], act: () => travel("redo") },
  copy: { label: "Copy as YAML", keys: ["Mod+C"], act: selection.copySelected },
  cut: { label: "Cut", keys: ["Mod+X"], act: selection.cutSelected },
  paste: { label: "Paste", keys: ["Mod+V"] },
  duplicate: { label: "Duplicate", keys: ["Mod+D"], act: selection.duplicateSelected },
  remove: { label: "Delete", keys: ["Delete", "Backspace"], act: selection.removeSelected },
  all: { label: "Select all", keys: ["Mod+A"], act: selection.selectAll },
  none: { label: "Select nothing", keys: ["Escape"], act: () => select([]) },
  area: { label: "Select an area", keys: ["Shift+Drag"] },
  move: { label: "Move the selection", keys: ["Arrows"] },
  tidy: { label: "Tidy up", keys: ["T"], act: tidyUp },
  fit: { label: "Fit to the window", keys: ["F"], act: fit },
  zoomIn: { label: "Zoom in", keys: ["+", "="], act: zoomIn },
  zoomOut: { label: "Zoom out", keys: ["-"], act: zoomOut },
  actualSize: { label: "Actual size", keys: ["0"], act: actualSize },
  minimap: { label: "Minimap", keys: ["M"], act: toggleMinimap },
  drawer: { label: "Drawer", keys: ["Mod+J"], act: toggleDrawer, anywhere: true },
  sides: { label: "Side panels", keys: ["Mod+\\"], act: toggleSides, anywhere: true },
  settings: {
    label: "Settings",
    keys: ["Mod+,"],
    act: () => openDialog("settings"),
    anywhere: true,
  },
  shortcuts: { label: "Keyboard shortcuts", keys: ["?"], act: () => openDialog("shortcuts") },
} satisfies Record<string, Command>;

/** The properties of a button for a command. */
export function button(name: keyof typeof COMMANDS) {
  const { label, keys, act }: Command = COMMANDS[name];
  return { label, keys: keys[0], onClick: act };
}

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const within = ({ target }: Event, selector: string) =>
  target instanceof Element && target.closest(selector) !== null;
const inOverlay = (event: Event) => within(event, "[role=dialog], [role=menu], .approval");
const inField = (event: Event) => within(event, "input, textarea, select, .cm-editor");

function hasCanvas() {
  const { view, gone } = useFlow.getState();
  return !!view?.readable && !gone;
}

function chord({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): string {
  const mod = ctrlKey || metaKey;
  const name = key.length === 1 ? key.toUpperCase() : key;
  return [mod && "Mod", altKey && "Alt", mod && shiftKey && "Shift", name]
    .filter(Boolean)
    .join("+");
}

/** From the Inspector, back to the node, so that Tab goes on to the next one. */
function leaveField(event: KeyboardEvent) {
  (event.target as HTMLElement).blur();
  const node = document.querySelector<HTMLElement>(".react-flow__node.selected");
  if (within(event, ".inspector")) node?.focus({ preventScroll: true });
}

function onKey(event: KeyboardEvent) {
  if (inOverlay(event) || event.isComposing) return;
  if (event.key === "Escape" && inField(event)) return leaveField(event);
  const arrow = ARROWS[event.key];
  if (arrow && !inField(event) && (event.target === document.body || within(event, ".canvas"))) {
    const step = GRID * (event.shiftKey ? 4 : 1);
    event.stopPropagation();
    return nudge(arrow[0] * step, arrow[1] * step);
  }
  const command = Object.values<Command>(COMMANDS).find(({ keys }) => keys.includes(chord(event)));
  if (!command?.act || (!command.anywhere && (inField(event) || !hasCanvas()))) return;
  const copiesText = command === COMMANDS.copy && !getSelection()?.isCollapsed;
  if (copiesText) return;
  event.preventDefault();
  // A node that has the focus would take Escape as a toggle, and select itself again.
  if (command === COMMANDS.none && within(event, ".react-flow__renderer")) event.stopPropagation();
  command.act();
}

function onPaste(event: ClipboardEvent) {
  const text = event.clipboardData?.getData("text/plain");
  if (text && hasCanvas() && !inOverlay(event) && !inField(event)) {
    void selection.paste(text);
  }
}

export function listenForKeys() {
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("paste", onPaste);
}
