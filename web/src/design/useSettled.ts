import { useEffect, useState } from "react";

export const typingPause = 150;

/** The value once it has stopped changing, for what should not follow every key. */
export function useSettled<T>(value: T) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), typingPause);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
