import {
  Background,
  MiniMap,
  ReactFlow,
  type ReactFlowProps,
  SelectionMode,
  useViewportStore,
} from "@xyflow/react";
import "@xyflow/react/base.css";
import { type DragEvent, type MouseEvent, useEffect, useLayoutEffect } from "react";
import { focusMainField } from "../inspector/Inspector";
import { useMinimap } from "../shell/panels";
import { dragged } from "../shell/Palette";
import { addDropped, landingFor, offerNodes, useOffering } from "./adding";
import { type BoardEdge, type BoardNode, onEdgesChange, onNodesChange, useBoard } from "./board";
import { attach, FIT, refit, release, toCanvas, useIsDistant } from "./camera";
import "./canvas.css";
import { GRID } from "./geometry";
import { showLanding } from "./landing";
import { LooseWire, WaitingWire } from "./LooseWire";
import { NodeChooser } from "./NodeChooser";
import { NodeMenu, openNodeMenu } from "./NodeMenu";
import { Box } from "./nodes/Box";
import { Card } from "./nodes/Card";
import "./nodes/nodes.css";
import { Window } from "./nodes/Window";
import { drop, landingOf } from "./placing";
import { CROWD } from "./sizes";
import { Toolbar } from "./Toolbar";
import { Wire } from "./Wire";
import { beginWire, canJoin, endWire } from "./wiring";

type Props = ReactFlowProps<BoardNode, BoardEdge>;

const pointerOf = (event: MouseEvent | globalThis.MouseEvent | TouchEvent) => {
  const point = "changedTouches" in event ? event.changedTouches[0] : event;
  return { x: point?.clientX ?? 0, y: point?.clientY ?? 0 };
};

const BEHAVIOUR: Props = {
  nodeTypes: { card: Card, box: Box, window: Window },
  edgeTypes: { default: Wire },
  connectionLineComponent: LooseWire,
  onInit: attach,
  onMove: (event) => event && release(),
  onNodeDoubleClick: (event, node) =>
    node.type === "card" && !(event.target as Element).closest("button") && focusMainField(),
  onNodeContextMenu(event, { id }) {
    if ((event.target as Element).closest(".nodrag")) return;
    event.preventDefault();
    openNodeMenu(id, pointerOf(event));
  },
  onNodesChange,
  onEdgesChange,
  onNodeDrag: (event, _, nodes) => showLanding(landingOf(nodes, toCanvas(pointerOf(event)))),
  onNodeDragStop: (event, _, nodes) => drop(nodes, toCanvas(pointerOf(event))),
  onConnectStart: beginWire,
  onConnectEnd: endWire,
  isValidConnection: canJoin,
  onPaneContextMenu(event) {
    event.preventDefault();
    offerNodes({ at: pointerOf(event) });
  },
  fitView: true,
  fitViewOptions: FIT,
  minZoom: 0.1,
  snapToGrid: true,
  snapGrid: [GRID, GRID],
  panOnScroll: true,
  selectionMode: SelectionMode.Full,
  multiSelectionKeyCode: ["Shift", "Meta", "Control"],
  zoomOnDoubleClick: false,
  connectOnClick: false,
  deleteKeyCode: null,
  proOptions: { hideAttribution: true },
};

function onDragOver(event: DragEvent) {
  if (!dragged.entry) return;
  event.preventDefault();
  showLanding(landingFor(dragged.entry, toCanvas(pointerOf(event))));
}

function onDrop(event: DragEvent) {
  if (!dragged.entry) return;
  event.preventDefault();
  void addDropped(dragged.entry, pointerOf(event));
}

function onDoubleClick(event: MouseEvent) {
  if ((event.target as Element).matches(".react-flow__pane")) offerNodes({ at: pointerOf(event) });
}

/** Text left selected in a window would be copied in place of the nodes. */
function onPointerDown(event: MouseEvent) {
  const target = event.target as Element;
  if (target.closest(".react-flow__renderer") && !target.closest(".pane, .approval"))
    getSelection()?.empty();
}

export function Canvas() {
  const nodes = useBoard((board) => board.nodes);
  const edges = useBoard((board) => board.edges);
  return (
    <div
      className="canvas"
      onDragOver={onDragOver}
      onDrop={onDrop}
      onPointerDown={onPointerDown}
      onDoubleClick={onDoubleClick}
    >
      <ReactFlow
        nodes={nodes}
        edges={edges}
        onlyRenderVisibleElements={nodes.length >= CROWD}
        {...BEHAVIOUR}
      >
        {FURNITURE}
      </ReactFlow>
    </div>
  );
}

const groupOf = (node: BoardNode) => `${node.type} ${node.data.item.kind?.group}`;

function Furniture() {
  const minimap = useMinimap();
  const size = useViewportStore(({ width, height }) => `${width} ${height}`);
  useEffect(refit, [size]);
  const distant = useIsDistant();
  useLayoutEffect(
    () => void document.querySelector(".canvas")?.toggleAttribute("data-distant", distant),
    [distant],
  );
  const offering = useOffering();
  return (
    <>
      <Background gap={GRID * 3} size={2} color="var(--dot)" />
      <Toolbar />
      {minimap && (
        <MiniMap<BoardNode>
          pannable
          zoomable
          nodeBorderRadius={16}
          nodeClassName={groupOf}
          style={{ width: 148, height: 92 }}
        />
      )}
      <NodeMenu />
      {offering?.join?.from && <WaitingWire from={offering.join.from} to={offering.at} />}
      {offering && <NodeChooser offering={offering} />}
    </>
  );
}

const FURNITURE = <Furniture />;
