import { useEffect, useEffectEvent, useRef, useState } from "react";

// Browsers cut an element off at 17 million pixels or more, which a million rows would pass.
const maxScrollHeight = 8_000_000;

/**
 * Scrolls through content of any height. Past the browser's limit the scroll bar stands for it at a
 * smaller scale, while the wheel and the keys still move pixel by pixel.
 */
export function useViewport(contentHeight: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [left, setLeft] = useState(0);
  const [wantedTop, setTop] = useState(0);

  const scrollHeight = Math.min(contentHeight, maxScrollHeight);
  const maxTop = Math.max(0, contentHeight - size.height);
  const scale = contentHeight > scrollHeight ? maxTop / (scrollHeight - size.height) : 1;
  const top = Math.min(wantedTop, maxTop);

  function scrollTo(toTop: number, toLeft: number) {
    const within = Math.max(0, Math.min(toTop, maxTop));
    setTop(within);
    scroller.current?.scrollTo(toLeft, within / scale);
  }

  function onScroll() {
    if (!scroller.current) return;
    const { scrollTop, scrollLeft } = scroller.current;
    setLeft(scrollLeft);
    // The echo of scrollTo() is rounded, and must not move the rows again.
    if (scale === 1 || Math.abs(scrollTop - top / scale) > 1) setTop(scrollTop * scale);
  }

  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (scale === 1 || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    scrollTo(top + event.deltaY, left + event.deltaX);
  });

  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const observer = new ResizeObserver(() =>
      setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    element.addEventListener("wheel", onWheel, { passive: false });
    return () => {
      observer.disconnect();
      element.removeEventListener("wheel", onWheel);
    };
  }, []);

  return { scroller, ...size, top, left, scrollHeight, scrollTo, onScroll };
}
