import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { yieldToBrowser } from "../background/client.ts";

/** Runs `prepare` after the parent is painted, and then mounts `children`, so that three short tasks replace a long one. */
export function Deferred({ prepare, children }: { prepare(): unknown; children: ComponentChildren }) {
  const isReady = useSignal(false);
  useEffect(() => {
    prepare();
    void yieldToBrowser().then(() => (isReady.value = true));
  }, []);
  return isReady.value && children;
}
