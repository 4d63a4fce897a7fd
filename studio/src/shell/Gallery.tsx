import { Plus } from "lucide-react";
import type { CreateParams } from "../api/generated";
import { useQuery } from "../api/useQuery";
import { createFlow } from "../flow/files";
import { unticked } from "../ui/format";
import { complain } from "../ui/Toast";
import "./gallery.css";
import { Thumbnail } from "./Thumbnail";

const create = (params: CreateParams) => createFlow(params).catch(complain);

export function Gallery() {
  const examples = useQuery("listExamples");
  return (
    <main className="scroll gallery">
      <h1>Start a flow</h1>
      <p>
        Begin with an empty canvas or an example. Either way, it is one YAML file in this folder.
      </p>
      <div className="examples">
        <button onClick={() => create({ name: "Untitled" })}>
          <div className="picture blank">
            <Plus />
          </div>
          <strong>Blank flow</strong>
          <span className="faint">Just a message. Add agents and tools from the palette.</span>
        </button>
        {examples?.map(({ template, name, description, view }) => (
          <button key={template} onClick={() => create({ template })}>
            <div className="picture">
              <Thumbnail view={view} />
            </div>
            <strong>{name}</strong>
            <span className="faint">{unticked(description)}</span>
          </button>
        ))}
      </div>
    </main>
  );
}
