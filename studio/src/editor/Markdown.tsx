import { lazy, memo, Suspense, useEffect, useRef, useState } from "react";
import "./markdown.css";

const Rendered = memo(lazy(() => import("./RenderedMarkdown")));

const CHARACTERS_PER_MS = 20;

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <Suspense fallback={<p>{text}</p>}>
        <Rendered text={useUnhurried(text)} />
      </Suspense>
    </div>
  );
});

/** Each change is parsed from the start, so the longer a text grows, the less often it is drawn. */
function useUnhurried(text: string): string {
  const [shown, setShown] = useState(text);
  const shownAt = useRef(0);
  useEffect(() => {
    const due = shownAt.current + Math.min(text.length / CHARACTERS_PER_MS, 1000);
    const timer = setTimeout(() => {
      shownAt.current = performance.now();
      setShown(text);
    }, due - performance.now());
    return () => clearTimeout(timer);
  }, [text]);
  return shown;
}
