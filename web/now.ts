import { useEffect, useState } from "preact/hooks";

/** Returns the time, and draws its component again each second while `isTicking`. */
export function useNow(isTicking: boolean): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => tick(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return Date.now();
}
