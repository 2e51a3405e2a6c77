import { useState } from "react";
import { changeLogin, createLogin } from "../../api/administration";
import { useMe } from "../../api/session";
import { FormDialog } from "../../design/Dialog";
import { TextField } from "../../design/fields";

/** Gives a login another password, or without one makes a new login. */
export function PasswordDialog({ login, onClose }: { login?: string; onClose: () => void }) {
  const isOwn = useMe().login === login;
  const [name, setName] = useState("");
  const [oldPassword, setOldPassword] = useState("");
  const [password, setPassword] = useState("");
  const [repeated, setRepeated] = useState("");

  async function submit() {
    if (password !== repeated) throw new Error("The two passwords differ.");
    if (login === undefined) await createLogin(name, password);
    else await changeLogin(login, { password, oldPassword: isOwn ? oldPassword : undefined });
  }

  const secret = { type: "password", required: true, autoComplete: "new-password" };
  return (
    <FormDialog
      title={login === undefined ? "New login" : `Change the password of ${login}`}
      action={login === undefined ? "Create" : "Change"}
      {...{ submit, onClose }}
    >
      {login === undefined && <TextField label="Name" required value={name} onChange={setName} />}
      {isOwn && (
        <TextField
          label="Old password"
          {...secret}
          autoComplete="current-password"
          value={oldPassword}
          onChange={setOldPassword}
        />
      )}
      <TextField label="Password" {...secret} value={password} onChange={setPassword} />
      <TextField label="Repeat it" {...secret} value={repeated} onChange={setRepeated} />
      {login !== undefined && <p className="muted">This signs the login out of the console.</p>}
    </FormDialog>
  );
}
