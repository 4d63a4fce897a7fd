import clsx from "clsx";
import { type ComponentProps, useLayoutEffect, useRef } from "react";

const NEAR_THE_END = 24;

/** Scrolls as its content grows, unless the reader has scrolled up. */
export function Follow({ className, children, ...rest }: ComponentProps<"div">) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element?.firstElementChild) return;
    let [following, top, height] = [true, 0, 0];
    const remember = () => ({ scrollTop: top, scrollHeight: height } = element);
    const observer = new ResizeObserver(() => {
      if (following) element.scrollTop = element.scrollHeight;
      remember();
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    element.onscroll = () => {
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_THE_END;
      // Content that shrinks moves the view up too.
      const byHand = element.scrollTop < top && element.scrollHeight >= height;
      following = atEnd || (following && !byHand);
      remember();
    };
    return () => observer.disconnect();
  }, []);
  return (
    // Anchoring would hold on to old rows as they leave the top of a full log.
    <div
      ref={box}
      className={clsx("scroll", className)}
      style={{ overflowAnchor: "none" }}
      {...rest}
    >
      <div>{children}</div>
    </div>
  );
}
