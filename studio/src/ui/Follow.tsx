import clsx from "clsx";
import { type ComponentProps, useLayoutEffect, useRef } from "react";

const NEAR_THE_END = 24;

/** Scrolls as its content grows, unless the reader has scrolled up. */
export function Follow({ className, children, ...rest }: ComponentProps<"div">) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element?.firstElementChild) return;
    let [following, top] = [true, 0];
    const observer = new ResizeObserver(() => {
      if (following) element.scrollTop = element.scrollHeight;
    });
    observer.observe(element.firstElementChild);
    element.onscroll = () => {
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_THE_END;
      following = atEnd || (following && element.scrollTop >= top);
      top = element.scrollTop;
    };
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={box} className={clsx("scroll", className)} {...rest}>
      <div>{children}</div>
    </div>
  );
}
