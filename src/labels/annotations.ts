/** Formats with one text field per span append annotations in brackets: `cafe [background, corrected]`. */

export interface Annotations {
  background: boolean;
  corrected: boolean;
  /** The words of a turn, on one line. */
  text?: string | undefined;
}

const ANNOTATION_PATTERN = / \[(background|corrected|background, corrected)\]$/;
const TEXT_PREFIX = " [text: ";

export function appendAnnotations(label: string, { background, corrected, text }: Annotations): string {
  const annotations = [background && "background", corrected && "corrected"].filter(Boolean);
  const annotated = annotations.length > 0 ? `${label} [${annotations.join(", ")}]` : label;
  return text ? `${annotated}${TEXT_PREFIX}${text}]` : annotated;
}

export function parseAnnotations(caption: string): { label: string; background: boolean } {
  const text = caption.endsWith("]") ? caption.split(TEXT_PREFIX, 1)[0]! : caption;
  return {
    label: text.replace(ANNOTATION_PATTERN, ""),
    background: ANNOTATION_PATTERN.exec(text)?.[1]?.startsWith("background") ?? false,
  };
}
