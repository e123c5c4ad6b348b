/** Creates mpg123 decoders. */

/** From mpg123.h. */
const FLAGS = {
  forceStereo: 0x8,
  quiet: 0x20,
  gapless: 0x40,
  plainId3Text: 0x800,
  skipId3v2: 0x2000,
  noPeekEnd: 0x2_0000,
  noReadahead: 0x40_0000,
};
/** The value of the handle's `flags` parameter that the WebAssembly build sets. */
const BUILD_FLAGS = Object.values(FLAGS).reduce((all, flag) => all | flag);
/** From mpg123.h: decodes only the left channel, which `forceStereo` then copies to the right. */
const MONO_LEFT = 0x1;

/** The WebAssembly build does not export `mpg123_param`, so this writes to the memory of the decoder's own instance. */
function setFlags(decoder: object, flags: number): void {
  const words = new Int32Array((decoder as { _common: { wasm: { HEAP: ArrayBuffer } } })._common.wasm.HEAP);
  const index = words.indexOf(BUILD_FLAGS);
  if (index < 0 || words.includes(BUILD_FLAGS, index + 1)) throw new Error("The flags of mpg123 cannot be located");
  words[index] = flags;
}

/** mpg123 measures free-format frames by reading ahead to the next header. Equal channels are synthesised only once. */
export async function createMp3Codec({
  isFreeFormat,
  areChannelsEqual,
}: {
  isFreeFormat: boolean;
  areChannelsEqual: boolean;
}) {
  const decoder = await (await import("@audio/decode-mp3")).decoder();
  const flags = (BUILD_FLAGS & ~(isFreeFormat ? FLAGS.noReadahead : 0)) | (areChannelsEqual ? MONO_LEFT : 0);
  if (flags !== BUILD_FLAGS) setFlags(decoder, flags);
  return decoder;
}
