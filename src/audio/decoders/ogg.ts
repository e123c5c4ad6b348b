/**
 * Opus and Vorbis in Ogg: one link of a chain, which multiplexes one or more tracks. Samples are positioned by their
 * page's granule position, so a corrupt page becomes silence of equal length.
 */
import type { ByteReader } from "../bytes.ts";
import type { DecodedBlock, Decoding } from "../decoding.ts";
import { Timeline } from "../timeline.ts";
import { decodeChunk, disposeCodec } from "./codec.ts";
import { createCorruptionError, createHeaderError, createUnsupportedFormatError } from "./errors.ts";
import { isFileStart } from "./file-start.ts";
import { FRAME_WINDOW_BYTES } from "./frames.ts";
import { identifyCodec, type OggCodec } from "./ogg-codecs.ts";
import { type OggPage, PacketAssembler, peekPage, skipPage } from "./ogg-pages.ts";
import { isOgg } from "./signatures.ts";
import { selectTrack } from "./tracks.ts";

/** Consumes the first page of each logical stream. */
async function readFirstPages(name: string, reader: ByteReader): Promise<OggPage[]> {
  const pages: OggPage[] = [];
  for (let page = await peekPage(reader); ; page = await peekPage(reader)) {
    if (!page || page.corruptBytes > 0) throw createHeaderError(name, "Ogg");
    if (!page.isFirst) return pages;
    pages.push(page);
    await skipPage(reader, page);
  }
}

/** Yields the pages of the stream that starts with `first`. Stops at the next link, or at a concatenated file. */
async function* readStreamPages(name: string, reader: ByteReader, first: OggPage, firstPages: readonly OggPage[]) {
  yield first;
  let corruptBytes = 0;
  let hasEnded = false;
  for (;;) {
    const head = await reader.peek(FRAME_WINDOW_BYTES);
    const page = !isOgg(head) && isFileStart(head) ? undefined : await peekPage(reader);
    if (!page || page.isFirst) return;
    const isSelected = page.serialNumber === first.serialNumber;
    // The page is of a link whose first page is lost.
    if (
      isSelected
        ? hasEnded && page.sequenceNumber === 1
        : !firstPages.some(({ serialNumber }) => serialNumber === page.serialNumber)
    )
      throw createCorruptionError(name, reader.position);
    await skipPage(reader, page);
    corruptBytes += page.corruptBytes;
    if (!isSelected) continue;
    hasEnded = page.isLast;
    yield { ...page, corruptBytes };
  }
}

/** Converts granule positions to seconds, and removes the padding at both ends of a stream. */
class GranuleClock {
  readonly #preSkip: number;
  /** The granule position of the first decoded sample. It is positive in a capture of a broadcast. */
  #origin: number | undefined;
  #end = 0;

  constructor(preSkip: number) {
    this.#preSkip = preSkip;
  }

  /** `page.corruptBytes` counts from the start of the stream. */
  locate(block: DecodedBlock, { granulePosition, isLast, corruptBytes }: OggPage) {
    const count = block.channels[0]!.length;
    const impliedStart = granulePosition < 0 ? this.#end : granulePosition - count;
    this.#origin ??= corruptBytes > 0 ? 0 : Math.max(0, impliedStart);
    const start = isLast ? Math.max(impliedStart, this.#end) : impliedStart;
    this.#end = start + count;
    const keptCount = isLast && granulePosition >= start ? granulePosition - start : count;
    return {
      block: { ...block, channels: block.channels.map((samples) => samples.subarray(0, keptCount)) },
      startSeconds: (start - this.#origin - this.#preSkip) / block.sampleRateHz,
    };
  }
}

/** Returns the header packets, and any audio packets on the same page. */
async function readHeaderPackets(
  name: string,
  pages: AsyncIterator<OggPage>,
  assembler: PacketAssembler,
  codec: OggCodec,
) {
  const packets: Uint8Array[] = [];
  while (packets.length < codec.headerCount) {
    const { done, value } = await pages.next();
    if (done || value.corruptBytes > 0) throw createHeaderError(name, "Ogg");
    packets.push(...assembler.push(value));
  }
  return packets;
}

/** Leaves `reader` at the end of the file, or at the start of the next link or file. */
export async function* decodeOgg(name: string, reader: ByteReader, track: number | undefined): Decoding {
  const firstPages = await readFirstPages(name, reader);
  const streams = firstPages.flatMap((first) => {
    const codec = identifyCodec(first.body);
    if (!codec) throw createUnsupportedFormatError(name);
    return codec === "skeleton" ? [] : [{ first, codec }];
  });
  if (streams.length === 0) throw createHeaderError(name, "Ogg");
  const { index, tracks } = selectTrack(
    name,
    streams.map(() => false),
    track,
  );
  const { first, codec } = streams[index]!;
  const pages = readStreamPages(name, reader, first, firstPages);
  const assembler = new PacketAssembler();
  const packets = await readHeaderPackets(name, pages, assembler, codec);
  const decoder = await codec.createDecoder(packets.splice(0, codec.headerCount)).catch(() => {
    throw createHeaderError(name, "Ogg");
  });
  using _ = disposeCodec(decoder);
  const [clock, timeline] = [new GranuleClock(decoder.preSkip), new Timeline()];
  let isTruncated = true;
  for await (const page of pages) {
    isTruncated = !page.isLast;
    packets.push(...assembler.push(page));
    const decoded = packets.length > 0 && (await decodeChunk(name, reader, () => decoder.decode(packets.splice(0))));
    if (!decoded) continue;
    const { block, startSeconds } = clock.locate(decoded, page);
    if (block.channels[0]!.length > 0) yield* timeline.push(block, startSeconds);
  }
  yield* timeline.end();
  return { isTruncated, tracks };
}
