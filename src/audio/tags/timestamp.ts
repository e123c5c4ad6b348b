/** `HH:MM:SS.mmm`, as Vorbis chapters and WebVTT have it. `milliseconds` is an integer. */
export function formatTimestamp(milliseconds: number): string {
  return (
    String(Math.floor(milliseconds / 3_600_000)).padStart(2, "0") + new Date(milliseconds).toISOString().slice(13, 23)
  );
}
