/** Small settings in Web Storage. They last for the page's lifetime if the browser blocks it. */
import { type Signal, signal } from "@preact/signals";

/** `sessionStorage` is per tab, and survives a reload. */
export function createStoredSignal<Value>(
  key: string,
  defaultValue: Value,
  area: "localStorage" | "sessionStorage" = "localStorage",
): Signal<Value> {
  const stored = signal(defaultValue);
  try {
    stored.value = JSON.parse(window[area].getItem(`voxscene-${key}`) ?? "null") ?? defaultValue;
  } catch {}
  stored.subscribe((value) => {
    try {
      if (value === defaultValue) window[area].removeItem(`voxscene-${key}`);
      else window[area].setItem(`voxscene-${key}`, JSON.stringify(value));
    } catch {}
  });
  return stored;
}

/** `""` follows the system's colour scheme. */
export const theme = createStoredSignal<"" | "light" | "dark">("theme", "");
export const keepsAudioCopies = createStoredSignal("keeps-audio-copies", true);
