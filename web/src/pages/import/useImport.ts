import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { closeTab, followTab, type Tab } from "../../api/tabs";
import { deleteUpload, startImport, type Import } from "../../api/uploads";

/** Loads an upload, as often as it takes. A load goes on when its page is left. */
export function useImport(upload: string) {
  const [tab, setTab] = useState<Tab>();
  const lastLoad = useRef<Promise<unknown>>(Promise.resolve());

  async function load(settings: Import) {
    setTab(undefined);
    const started = await startImport(upload, settings);
    const ended = await followTab(started, setTab);
    closeTab(ended.id);
    return ended;
  }

  const loading = useMutation({
    mutationFn: (settings: Import) => {
      const loaded = load(settings);
      lastLoad.current = loaded.catch(() => undefined);
      return loaded;
    },
  });

  useEffect(() => () => void lastLoad.current.then(() => deleteUpload(upload)), [upload]);

  return { tab, loading };
}
