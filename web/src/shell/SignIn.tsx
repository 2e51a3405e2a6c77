import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { queries, sessionKey } from "../api/client";
import { signIn } from "../api/session";
import { Button } from "../design/Button";
import { TextField } from "../design/fields";
import { ErrorNotice, Notice } from "../design/states";
import logo from "./logo.svg";

export function SignIn({ hasExpired }: { hasExpired: boolean }) {
  const [login, setLogin] = useState("");
  const [password, setPassword] = useState("");
  const [database, setDatabase] = useState("");
  const signingIn = useMutation({
    mutationFn: () => signIn(login, password, database),
    onSuccess: (me) => {
      // The page still holds what the login before this one has seen.
      if (hasExpired) location.reload();
      else queries.setQueryData(sessionKey, me);
    },
  });

  return (
    <main className="sign-in">
      <title>Sign in · Kontor</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          signingIn.mutate();
        }}
      >
        <img src={logo} alt="" />
        <div>
          <h1>Sign in to Kontor</h1>
          <p className="muted">Use your login of the warehouse.</p>
        </div>
        {hasExpired && signingIn.isIdle && <Notice tone="neutral">Your sign-in has ended.</Notice>}
        <TextField
          label="Login"
          value={login}
          onChange={setLogin}
          autoComplete="username"
          autoFocus
          required
        />
        <TextField
          label="Password"
          type="password"
          value={password}
          onChange={setPassword}
          autoComplete="current-password"
        />
        <ErrorNotice error={signingIn.error} />
        <Button type="submit" look="primary" busy={signingIn.isPending}>
          Sign in
        </Button>
        <details>
          <summary>Options</summary>
          <TextField
            label="Database"
            hint="A user with a password of its own must name its database."
            value={database}
            onChange={setDatabase}
          />
        </details>
      </form>
    </main>
  );
}
