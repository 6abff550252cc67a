// All that the console keeps in the browser. It belongs to one person, and is erased before another can see it.

const PREFIX = "pitwall-";

type Name = "token" | "person" | "conversation" | "unsaved" | "start" | `draft ${string}`;

export function kept(name: Name): string | null {
  return localStorage.getItem(PREFIX + name);
}

export function keep(name: Name, value: string | null): void {
  if (value === null) localStorage.removeItem(PREFIX + name);
  else localStorage.setItem(PREFIX + name, value);
}

/** Erases everything but the token. */
export function eraseKept(): void {
  for (const key of Object.keys(localStorage))
    if (key.startsWith(PREFIX) && key !== `${PREFIX}token`) localStorage.removeItem(key);
}

/** Erases what was kept for anyone else. A person who only has a new link, as after a server's restart, keeps theirs. */
export function keepFor(person: string): void {
  if (kept("person") === person) return;
  eraseKept();
  keep("person", person);
}

/** Calls the listener when another tab has erased a person's things. */
export function onErasedElsewhere(listener: () => void): void {
  addEventListener("storage", ({ key, newValue }) => {
    if (key === `${PREFIX}person` && newValue === null) listener();
  });
}
