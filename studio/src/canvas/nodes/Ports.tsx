import { Handle, Position, useUpdateNodeInternals } from "@xyflow/react";
import clsx from "clsx";
import { useEffect, useRef } from "react";
import { type Item, TOOL_HANDLE } from "../../flow/items";

const otherInputs = (item: Item) => item.inputs.slice(1);
const otherOutputs = (item: Item) => item.outputs.filter(({ name }) => name !== item.default_port);

export const hasMorePorts = (item: Item) =>
  otherInputs(item).length + otherOutputs(item).length > 0;

/** The ports that a wire uses when it names none, and the ends of tool edges. */
export function MainHandles({ item }: { item: Item }) {
  const input = item.inputs[0]?.name;
  const defaultPort = item.default_port;
  return (
    <>
      {input && <Port item={item} type="target" name={input} main />}
      {defaultPort && <Port item={item} type="source" name={defaultPort} main />}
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
  const inputs = otherInputs(item).filter(({ name }) => all || item.wiredIn.includes(name));
  const outputs = otherOutputs(item).filter(
    ({ name }) => all || item.wiredOut.includes(name) || (!item.default_port && name !== "error"),
  );
  const names = [...inputs, ...outputs].map(({ name }) => name);
  useRemeasure(item.id, [...names, item.default_port, item.called].join());
  if (!names.length) return null;
  return (
    <div className="ports">
      {(["target", "source"] as const).map((type) => (
        <ul key={type} className={type}>
          {(type === "target" ? inputs : outputs).map(({ name, description }) => (
            <li key={name} title={description}>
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
function useRemeasure(id: string, handles: string) {
  const remeasure = useUpdateNodeInternals();
  const known = useRef(handles);
  useEffect(() => {
    if (known.current !== handles) remeasure(id);
    known.current = handles;
  }, [id, handles, remeasure]);
}
