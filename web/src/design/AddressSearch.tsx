import { useEffect, useState } from "react";
import { changeAddress, useAddress } from "./address";
import { SearchBox } from "./fields";
import { typingPause } from "./useSettled";

/** A search box for the parameter q. A new search goes back to the first page. */
export function AddressSearch({ label }: { label: string }) {
  const q = useAddress()("q");
  const [typed, setTyped] = useState<string | null>(null);

  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(() => {
      changeAddress({ q: typed, offset: 0 });
      setTyped((now) => (now === typed ? null : now));
    }, typingPause);
    return () => clearTimeout(timer);
  }, [typed]);

  return <SearchBox label={label} value={typed ?? q} onChange={setTyped} />;
}
