import { Paperclip, X } from "lucide-react";
import { useRunOptions } from "./actions";

export function chooseFiles() {
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  chooser.onchange = () =>
    useRunOptions.setState(({ files }) => ({ files: [...files, ...(chooser.files ?? [])] }));
  chooser.click();
}

/** The files that go with each run's message. */
export function Attachments() {
  const files = useRunOptions((options) => options.files);
  if (!files.length) return null;
  const remove = (file: File) => useRunOptions.setState({ files: files.filter((f) => f !== file) });
  return (
    <div className="badges">
      {files.map((file, index) => (
        <button
          key={index}
          type="button"
          className="chip"
          aria-label={`Remove ${file.name}`}
          onClick={() => remove(file)}
        >
          <Paperclip />
          <span className="clip">{file.name}</span>
          <X />
        </button>
      ))}
    </div>
  );
}
