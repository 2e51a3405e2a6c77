import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { sessionKey } from "../api/client";
import { readSession, SignedIn } from "../api/session";
import { Loaded } from "../design/states";
import { Pages } from "./Pages";
import "./shell.css";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";

export function App() {
  const session = useQuery({ queryKey: sessionKey, queryFn: readSession, staleTime: "static" });
  const [hasBeenSignedIn, setHasBeenSignedIn] = useState(false);
  if (session.data && !hasBeenSignedIn) setHasBeenSignedIn(true);

  return (
    <div className="shell">
      <Loaded query={session}>
        {(me) =>
          me ? (
            <SignedIn value={me}>
              <Sidebar />
              <main className="fill" id="main" tabIndex={-1}>
                <Pages />
              </main>
            </SignedIn>
          ) : (
            <SignIn hasExpired={hasBeenSignedIn} />
          )
        }
      </Loaded>
    </div>
  );
}
