import { lazy, memo, Suspense } from "react";
import "./markdown.css";

const Rendered = lazy(() => import("./RenderedMarkdown"));

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <Suspense fallback={<p>{text}</p>}>
        <Rendered text={text} />
      </Suspense>
    </div>
  );
});
