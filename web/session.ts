import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Bearer, Overview, Role } from "./api.ts";

export interface Session {
  me: Bearer;
  harness: Overview;
}

export const SessionContext = createContext<Session>(null as never);

export const useSession = (): Session => useContext(SessionContext);

const RANKS: Record<Role, number> = { read: 0, run: 1, decide: 2, edit: 3 };

/** Only to hide what the server would refuse. */
export function useMay(role: Exclude<Role, "read">): boolean {
  return RANKS[useSession().me.role] >= RANKS[role];
}
