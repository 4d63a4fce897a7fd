import { Handle, Position, useUpdateNodeInternals } from "@xyflow/react";
import clsx from "clsx";
import { useEffect, useRef } from "react";
import { type Item, TOOL_HANDLE } from "../../flow/items";

const otherInputs = (item: Item) => item.inputs.slice(1);
const otherOutputs = (item: Item) => item.outputs.filter((name) => name !== item.default_port);

const helpFor = ({ kind }: Item, type: "source" | "target", port: string) =>
  kind?.[type === "source" ? "outputs" : "inputs"].find(({ name }) => name === port)?.description;

export const hasMorePorts = (item: Item) =>
  otherInputs(item).length + otherOutputs(item).length > 0;

/** The ports that a wire uses when it names none, and the ends of tool edges. */
export function MainHandles({ item }: { item: Item }) {
  const input = item.inputs[0];
  const defaultPort = item.default_port;
  return (
    <>
      {input && <Port item={item} type="target" name={input} main />}
      {defaultPort && <Port item={item} type="source" name={defaultPort} main />}
      <ToolHandles item={item} />
    </>
  );
}

/** For a node too far away to show its ports: just the ends of its wires. */
export function WiredHandles({ item }: { item: Item }) {
  const { wiredIn, wiredOut, called, tool_edges } = item;
  useRemeasure(item.id, [wiredIn, wiredOut, called, tool_edges.length].join());
  const ends = (type: "source" | "target", names: string[]) =>
    [...new Set(names)].map((name) => <Port key={name} item={item} type={type} name={name} main />);
  return (
    <>
      {ends("target", wiredIn)}
      {ends("source", wiredOut)}
      {(called || tool_edges.length > 0) && <ToolHandles item={item} />}
    </>
  );
}

function ToolHandles({ item }: { item: Item }) {
  return (
    <>
      {item.takes_tools && (
        <Handle
          id={TOOL_HANDLE}
          type="source"
          position={Position.Bottom}
          className={clsx("for-tools", { wired: item.tool_edges.length > 0 })}
          title="Drag to a node to offer it as a tool"
        />
      )}
      {item.called && (
        <Handle
          id={TOOL_HANDLE}
          type="target"
          position={Position.Top}
          className="for-tools wired"
          isConnectable={false}
        />
      )}
    </>
  );
}

/** The other ports: those in use, a node's ways out if it has no usual one, or all. */
export function PortRows({ item, all }: { item: Item; all: boolean }) {
  const inputs = otherInputs(item).filter((name) => all || item.wiredIn.includes(name));
  const outputs = otherOutputs(item).filter(
    (name) => all || item.wiredOut.includes(name) || (!item.default_port && name !== "error"),
  );
  const names = [...inputs, ...outputs];
  useRemeasure(item.id, [...names, item.default_port, item.called].join());
  if (!names.length) return null;
  return (
    <div className="ports">
      {(["target", "source"] as const).map((type) => (
        <ul key={type} className={type}>
          {(type === "target" ? inputs : outputs).map((name) => (
            <li key={name} title={helpFor(item, type, name)}>
              <span className="clip">{name}</span>
              <Port item={item} type={type} name={name} />
            </li>
          ))}
        </ul>
      ))}
    </div>
  );
}

function Port(props: { item: Item; type: "source" | "target"; name: string; main?: boolean }) {
  const { item, type, name, main } = props;
  const wired = (type === "source" ? item.wiredOut : item.wiredIn).includes(name);
  return (
    <Handle
      id={name}
      type={type}
      position={type === "source" ? Position.Right : Position.Left}
      className={clsx({ main, wired })}
    />
  );
}

/** The canvas finds a node's handles when its size changes, which new handles need not cause. */
export function useRemeasure(id: string, handles: string) {
  const remeasure = useUpdateNodeInternals();
  const known = useRef(handles);
  useEffect(() => {
    if (known.current !== handles) remeasure(id);
    known.current = handles;
  }, [id, handles, remeasure]);
}
