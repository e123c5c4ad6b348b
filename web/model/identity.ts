/** Interprets the text of a name field. */
import { foldSourceName, normalizeSourceName } from "../../src/library/names.ts";
import type { SourceKind } from "../../src/library/source.ts";
import { EditError, type Identity } from "./edits.ts";
import { type ReviewSource, resolveSource, TAG_PREFIXES } from "./review.ts";

/** Returns the canonical spelling of `text` if it has the form of a tag: `Voice 01` gives `voice-1`. */
function parseTag(text: string): string | null {
  const match = /^(voice|place)[\s_\p{Pd}]*(\d+)$/u.exec(foldSourceName(text));
  return match && `${match[1]}-${Number(match[2])}`;
}

function isUnknownKeyword(text: string): boolean {
  return /^(unknown(-\d+)?)?$/.test(foldSourceName(text));
}

/** Returns the name to store for `text`: the spelling in `knownNames`, if one differs only in case or spacing. */
export function parseName(text: string, knownNames: readonly string[]): string {
  const knownName = knownNames.find((name) => foldSourceName(name) === foldSourceName(text));
  if (knownName !== undefined) return knownName;
  if (!foldSourceName(text)) throw new EditError("The name is empty. Type one.");
  if (parseTag(text) || isUnknownKeyword(text)) {
    throw new EditError(`"${text.trim()}" is reserved for unknown voices and places. Type another name.`);
  }
  return normalizeSourceName(text);
}

/** A tag selects its source, and `unknown` or no text a new unknown one. Any other text is a name. */
export function parseIdentity(
  text: string,
  kind: SourceKind,
  sources: readonly ReviewSource[],
  enrolledNames: readonly string[],
): Identity {
  const key = parseTag(text) ?? foldSourceName(text);
  const tagged = sources.find(({ tag }) => tag === key);
  if (tagged) return { sourceId: resolveSource(sources, tagged.id).id };
  if (isUnknownKeyword(text)) return { name: null };
  const knownNames = [...enrolledNames, ...sources.flatMap(({ name }) => name ?? [])];
  if (parseTag(text) && !knownNames.some((name) => foldSourceName(name) === foldSourceName(text))) {
    const noun = TAG_PREFIXES[kind];
    throw new EditError(
      `No ${noun} here has the tag ${key}. Type a name, the tag of a ${noun}, or "unknown" for a new one.`,
    );
  }
  return { name: parseName(text, knownNames) };
}
