import { memo, useLayoutEffect, useRef } from "react";

const BLOCK_CHARACTERS = 400;

/** Text that is added to many times a second. Only its last block is laid out again. */
export function GrowingText({ text }: { text: string }) {
  const blocks: string[] = [];
  for (let from = 0; from < text.length;) {
    const to = text.indexOf("\n", from + BLOCK_CHARACTERS) + 1 || text.length;
    blocks.push(text.slice(from, to));
    from = to;
  }
  return (
    <div className="output">
      {blocks.map((block, index) => (
        <Block key={index} text={block} />
      ))}
    </div>
  );
}

/** Appending, where React would replace, also keeps the reader's selection. */
const Block = memo(function Block({ text }: { text: string }) {
  const element = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    const shown = element.current?.firstChild;
    if (shown instanceof Text && text.startsWith(shown.data)) {
      shown.appendData(text.slice(shown.length));
    } else {
      element.current?.replaceChildren(text);
    }
  }, [text]);
  return <p ref={element} />;
});
