// Single keys that act on a page, and the list that tells a person about them.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const TAKES_TYPING = "textarea, select, input:not([type=checkbox]), [contenteditable]";

/** A key does nothing while a person is typing, or holds Ctrl, Alt or the command key. */
export function useShortcuts(actions: Record<string, (event: KeyboardEvent) => void>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    function hear(event: KeyboardEvent): void {
      const { key, target, ctrlKey, altKey, metaKey } = event;
      const field = target instanceof HTMLElement && target.matches(TAKES_TYPING) ? target : undefined;
      if (key === "Escape") field?.blur();
      if (field || ctrlKey || altKey || metaKey || !Object.hasOwn(latest.current, key)) return;
      event.preventDefault();
      latest.current[key]?.(event);
    }
    addEventListener("keydown", hear);
    return () => removeEventListener("keydown", hear);
  }, []);
}

export function Shortcuts({ keys }: { keys: [key: string, does: string][] }): JSX.Element {
  return (
    <details class="menu wide">
      <summary>Shortcuts</summary>
      <div class="card">
        {[...keys, ["Esc", "Leave a text box"]].map(([key, does]) => (
          <p key={key} class="nowrap">
            <kbd>{key}</kbd> {does}
          </p>
        ))}
      </div>
    </details>
  );
}
