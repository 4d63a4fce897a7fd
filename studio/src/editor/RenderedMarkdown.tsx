import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";

// Fetching an image would tell its host whatever a model had put in the address.
const components: Components = {
  a: ({ href, children }) => (
    <a href={href || undefined} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  img: ({ src, alt }) => (
    <span className="chip" title={src}>
      Image: {alt || "not loaded"}
    </span>
  ),
};

/** HTML in the text is shown as text. */
export default function RenderedMarkdown({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={[gfm]} components={components}>
      {text}
    </ReactMarkdown>
  );
}
