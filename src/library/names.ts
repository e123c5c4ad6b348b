/** Validation, normalisation and comparison of source names. */
import { VoxsceneError } from "../errors.ts";

const MAX_NAME_LENGTH = 100;
/** Characters without a glyph, and the blank Braille pattern. */
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\u2800]/gu;
/** Joiners and variation selectors affect the shape of adjacent characters in some scripts, and in emoji. */
const SHAPING = /[\p{Join_Control}\p{Variation_Selector}]/u;

/** The rule of the library format. New names must also pass `normalizeSourceName`. */
export function isSourceName(name: string): boolean {
  return name.length > 0 && name.length <= MAX_NAME_LENGTH && !/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(name);
}

/** Returns a key that is equal for names that differ only in case, spacing, width or invisible characters. */
export function foldSourceName(name: string): string {
  return name.replace(INVISIBLE, "").normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
}

/** Removes invisible characters and extra spaces, and converts to NFC, since macOS decomposes directory names. */
export function cleanSourceName(text: string): string {
  const visible = text.replace(INVISIBLE, (character) => (SHAPING.test(character) ? character : ""));
  return visible
    .replace(/\p{Zs}+/gu, " ")
    .trim()
    .normalize();
}

/** Returns the name under which `text` is stored. @throws `INVALID_INPUT`. */
export function normalizeSourceName(text: string): string {
  const name = typeof text === "string" ? cleanSourceName(text) : "";
  if (isSourceName(name) && foldSourceName(name)) return name;
  const rule = name.isWellFormed()
    ? `it must be one visible line of 1 to ${MAX_NAME_LENGTH} characters. Choose another.`
    : "it must be valid Unicode. Rename its file or directory in UTF-8.";
  throw new VoxsceneError("INVALID_INPUT", `name is ${JSON.stringify(text)}; ${rule}`);
}

/** @throws `SOURCE_EXISTS` if a reader could take `name` for one of `otherNames`. */
export function checkNameIsDistinct(kind: string, name: string, otherNames: readonly string[]): void {
  const key = foldSourceName(name);
  const other = otherNames.find((otherName) => foldSourceName(otherName) === key);
  if (other === undefined) return;
  const problem = `The ${kind} name "${name}" differs from "${other}" only in case or invisible characters`;
  throw new VoxsceneError("SOURCE_EXISTS", `${problem}. Use "${other}" for the same ${kind}, or a distinct name.`);
}
