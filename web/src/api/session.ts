import { createContext, use } from "react";
import { get, hasStatus, send, type Me } from "./client";

export const SignedIn = createContext<Me | null>(null);

export function useMe() {
  const me = use(SignedIn);
  if (!me) throw new Error("No one is signed in.");
  return me;
}

export async function readSession() {
  try {
    return await get<Me>("/session");
  } catch (error) {
    if (hasStatus(error, 401)) return null;
    throw error;
  }
}

export const signIn = (login: string, password: string, database: string) =>
  send<Me>("POST", "/session", { login, password, database: database || undefined });

/** Loads the page anew, so that nothing of the login stays in memory. */
export async function signOut() {
  await send("DELETE", "/session");
  sessionStorage.clear();
  location.assign("/");
}
