import { useMutation } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button, IconButton, type Look } from "./Button";
import { Dialog, FormDialog } from "./Dialog";
import { ErrorNotice } from "./states";

interface Trigger {
  label: string;
  icon?: LucideIcon;
  look?: Look;
  /** Shows the icon alone. */
  compact?: boolean;
  disabled?: boolean;
}

function TriggerButton(props: Trigger & { busy?: boolean; onClick: () => void }) {
  const { label, icon, compact, look, ...rest } = props;
  if (compact && icon) return <IconButton {...{ label, icon }} {...rest} />;
  return (
    <Button {...{ icon, look }} {...rest}>
      {label}
    </Button>
  );
}

/** A button that asks the server for something at once, and says so if that fails. */
export function Action({ run, ...trigger }: Trigger & { run: () => Promise<unknown> }) {
  const sending = useMutation({ mutationFn: run });
  return (
    <>
      <TriggerButton {...trigger} busy={sending.isPending} onClick={() => sending.mutate()} />
      {sending.error && (
        <Dialog title={trigger.label} onClose={sending.reset}>
          <ErrorNotice error={sending.error} />
        </Dialog>
      )}
    </>
  );
}

/** A button that opens a dialog. */
export function Opener(props: Trigger & { dialog: (close: () => void) => ReactNode }) {
  const { dialog, ...trigger } = props;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <TriggerButton {...trigger} onClick={() => setOpen(true)} />
      {isOpen && dialog(() => setOpen(false))}
    </>
  );
}

interface ConfirmedProps extends Trigger {
  verb: string;
  run: () => unknown;
  /** What will happen. */
  children: ReactNode;
}

/** A button for what cannot be undone, which asks first. */
export function Confirmed({ verb, run, children, ...trigger }: ConfirmedProps) {
  const dialog = (close: () => void) => (
    <FormDialog title={`${trigger.label}?`} action={verb} dangerous submit={run} onClose={close}>
      <p className="prose">{children}</p>
    </FormDialog>
  );
  return <Opener {...trigger} dialog={dialog} />;
}
