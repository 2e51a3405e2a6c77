import { at, send, useGet, withQuery } from "./client";
import type { Time } from "./values";

export interface Login {
  name: string;
  disabled: boolean;
  created: Time;
  roles: string[];
}

export interface Role {
  name: string;
  fixed: boolean;
  members: string[];
}

export interface User {
  name: string;
  login: string;
  roles: string[];
  resourceClass: string;
}

export interface FirewallRule {
  name: string;
  first: string;
  last: string;
}

export const useLogins = () => useGet<{ logins: Login[] }>("/logins");

export const createLogin = (name: string, password: string) =>
  send("POST", "/logins", { name, password });

export const changeLogin = (
  name: string,
  change: { password?: string; oldPassword?: string; disabled?: boolean },
) => send("PATCH", at`/logins/${name}`, change);

export const dropLogin = (name: string) => send("DELETE", at`/logins/${name}`);

// For roles and their members, the database "" is the server.

export const useRoles = (database: string) =>
  useGet<{ roles: Role[]; users: User[]; resourceClasses: { name: string; slots: number }[] }>(
    withQuery("/roles", { database }),
  );

export const changeRoles = (method: "POST" | "DELETE", database: string, name: string) =>
  send(method, "/roles", { database: database || undefined, name });

export const changeMembers = (
  method: "POST" | "DELETE",
  database: string,
  role: string,
  member: string,
) => send(method, "/members", { database: database || undefined, role, member });

export const createUser = (database: string, name: string, login: string) =>
  send("POST", "/users", { database, name, login });

export const dropUser = (database: string, name: string) =>
  send("DELETE", "/users", { database, name });

export const setResourceClass = (database: string, user: string, resourceClass: string) =>
  send("PUT", "/resource-class", { database, user, resourceClass });

export const useFirewall = () => useGet<{ rules: FirewallRule[]; address: string }>("/firewall");

export const saveFirewallRule = ({ name, ...range }: FirewallRule) =>
  send("PUT", at`/firewall/${name}`, range);

export const deleteFirewallRule = (name: string) => send("DELETE", at`/firewall/${name}`);

export const setPaused = (database: string, paused: boolean) =>
  send("POST", at`/databases/${database}/${paused ? "pause" : "resume"}`);
