/** Praat TextGrids, long, short or chronological. Each is a sequence of number and string tokens among other words. */
import { checkOrder, isNumber, type LabelledSpan, LineError, quoteText } from "./span.ts";

const TOKENS = /"([^"]*(?:""[^"]*)*)"|![^\n]*|\n|[^\s"]+/g;

interface Token {
  value: string | number;
  lineNumber: number;
}

export function isTextGrid(lines: readonly string[]): boolean {
  return /^(File type = )?"(ooTextFile|Praat chronological)/.test(lines.find((line) => line.trim())?.trim() ?? "");
}

function* tokenize(text: string): Generator<Token> {
  let lineNumber = 1;
  for (const [word, quoted] of text.matchAll(TOKENS)) {
    if (quoted !== undefined) yield { value: quoted.replaceAll('""', '"'), lineNumber };
    else if (isNumber(word)) yield { value: Number(word.replace(",", ".")), lineNumber };
    lineNumber += word.split("\n").length - 1;
  }
}

class TokenReader {
  readonly #tokens: Iterator<Token, void>;
  #nextToken: Token | undefined;
  lineNumber = 1;

  constructor(readText: string) {
    this.#tokens = tokenize(readText);
    this.#nextToken = this.#tokens.next().value ?? undefined;
  }

  get isAtEnd(): boolean {
    return this.#nextToken === undefined;
  }

  readNumber(): number {
    const value = this.#next();
    return typeof value === "number" && Number.isFinite(value) ? value : this.#reject(value, "a number");
  }

  readText(): string {
    const value = this.#next();
    return typeof value === "string" ? value : this.#reject(value, "quoted text");
  }

  #next(): string | number {
    const token = this.#nextToken;
    this.#nextToken = this.#tokens.next().value ?? undefined;
    if (!token) throw new LineError(this.lineNumber, "the TextGrid is truncated. Save it from Praat again.");
    this.lineNumber = token.lineNumber;
    return token.value;
  }

  #reject(value: string | number, expected: string): never {
    throw new LineError(this.lineNumber, `${quoteText(`${value}`)} should be ${expected}. Save it from Praat again.`);
  }
}

interface TierHeader {
  name: string;
  hasIntervals: boolean;
}

function skipTimeDomain(reader: TokenReader): void {
  reader.readNumber();
  reader.readNumber();
}

function readTierHeader(reader: TokenReader): TierHeader {
  const [type, name] = [reader.readText(), reader.readText()];
  skipTimeDomain(reader);
  return { name, hasIntervals: type === "IntervalTier" };
}

/** Reads an interval or a point, and yields it if it has text. */
function* readItem(reader: TokenReader, { name, hasIntervals }: TierHeader): Generator<LabelledSpan> {
  const startSeconds = Math.max(0, reader.readNumber());
  const endSeconds = hasIntervals ? Math.max(0, reader.readNumber()) : startSeconds;
  const label = reader.readText().trim();
  if (label) yield checkOrder({ startSeconds, endSeconds, label, tier: name }, reader.lineNumber);
}

/** All tier headers come first, and each item starts with its tier's number. */
function* readChronologicalTiers(reader: TokenReader, tierCount: number): Generator<LabelledSpan> {
  const tiers: TierHeader[] = [];
  while (tiers.length < tierCount) tiers.push(readTierHeader(reader));
  while (!reader.isAtEnd) {
    const tierNumber = reader.readNumber();
    const tier = tiers[tierNumber - 1];
    if (!tier) throw new LineError(reader.lineNumber, `tier ${tierNumber} does not exist. Save it from Praat again.`);
    yield* readItem(reader, tier);
  }
}

function* readConsecutiveTiers(reader: TokenReader, tierCount: number): Generator<LabelledSpan> {
  for (let tierIndex = 0; tierIndex < tierCount; tierIndex++) {
    const tier = readTierHeader(reader);
    const itemCount = reader.readNumber();
    for (let index = 0; index < itemCount; index++) yield* readItem(reader, tier);
  }
  if (reader.isAtEnd) return;
  throw new LineError(reader.lineNumber, "the TextGrid continues past its stated size. Save it from Praat again.");
}

export function readTextGrid(lines: readonly string[]): Iterable<LabelledSpan> {
  const reader = new TokenReader(lines.join("\n"));
  const isChronological = reader.readText().startsWith("Praat chronological");
  const type = isChronological ? "TextGrid" : reader.readText();
  if (type !== "TextGrid") {
    throw new LineError(reader.lineNumber, `the Praat object class is ${quoteText(type)}; it must be "TextGrid".`);
  }
  skipTimeDomain(reader);
  return (isChronological ? readChronologicalTiers : readConsecutiveTiers)(reader, reader.readNumber());
}
