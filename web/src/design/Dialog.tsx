import { useMutation } from "@tanstack/react-query";
import { useId, useLayoutEffect, useRef, type ReactNode } from "react";
import { Button } from "./Button";
import { ErrorNotice } from "./states";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

interface FrameProps extends DialogProps {
  buttons: ReactNode;
  onSubmit?: () => void;
}

function Frame({ title, wide, onClose, onSubmit, buttons, children }: FrameProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  // Closing before the element goes is what gives the focus back.
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);

  return (
    <dialog
      ref={dialog}
      className={wide ? "wide" : undefined}
      aria-labelledby={id}
      onCancel={onClose}
      onKeyDown={(event) => event.stopPropagation()}
    >
      <form
        className="fill"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <div className="bar">
          <h2 id={id} className="clip">
            {title}
          </h2>
        </div>
        <div className="scrolls">
          <div className="stack padded">{children}</div>
        </div>
        <footer className="row padded">{buttons}</footer>
      </form>
    </dialog>
  );
}

/** Open for as long as it is rendered. */
export function Dialog(props: DialogProps) {
  return <Frame {...props} buttons={<Button onClick={props.onClose}>Close</Button>} />;
}

interface FormDialogProps extends DialogProps {
  action: string;
  dangerous?: boolean;
  /** The dialog closes when this succeeds, and shows the error when it fails. */
  submit: () => unknown;
}

export function FormDialog({ action, dangerous, submit, children, ...rest }: FormDialogProps) {
  const sending = useMutation({
    mutationFn: () => Promise.resolve(submit()),
    onSuccess: rest.onClose,
  });
  const buttons = (
    <>
      <div className="grow">
        <ErrorNotice error={sending.error} />
      </div>
      <Button onClick={rest.onClose}>Cancel</Button>
      <Button type="submit" look={dangerous ? "danger" : "primary"} busy={sending.isPending}>
        {action}
      </Button>
    </>
  );
  return (
    <Frame {...rest} buttons={buttons} onSubmit={sending.mutate}>
      {children}
    </Frame>
  );
}
