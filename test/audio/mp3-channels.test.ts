import { expect, test } from "vitest";
import { createBlobByteSource } from "../../src/audio/bytes.ts";
import { hasEqualChannels } from "../../src/audio/decoders/mp3-channels.ts";
import { MP3_SYNTAX } from "../../src/audio/decoders/mp3-frames.ts";
import { createMp3Codec } from "../../src/audio/decoders/mpg123.ts";
import { readAll, runFfmpeg } from "./support.ts";

/** Silence, then decaying bursts, whose attacks switch the window. */
const BURSTS = "gt(t,0.2)*exp(-30*mod(t,0.25))*(0.4*sin(3000*t)+0.3*sin(900000*t*t))";
const RATES_HZ = [8_000, 22_050, 44_100, 48_000];

function encodeMp3(right, rateHz, flags = []) {
  const input = ["-f", "lavfi", "-i", `aevalsrc='${BURSTS}|${right}':s=${rateHz}:d=2`];
  return new Uint8Array(runFfmpeg(...input, ...flags, "-id3v2_version", "0", "-f", "mp3", "-"));
}

test.each(
  RATES_HZ.flatMap((rateHz) => [
    ["equal", rateHz, BURSTS, [], true],
    ["equal, at a variable bit rate,", rateHz, BURSTS, ["-q:a", "4"], true],
    ["equal, but coded separately,", rateHz, BURSTS, ["-joint_stereo", "0"], false],
    ["equal until the last second", rateHz, `${BURSTS}+gt(t,1)*0.02*sin(5000*t)`, [], false],
    ["opposite", rateHz, `-${BURSTS}`, [], false],
    ["on the left alone", rateHz, "0", [], false],
  ]),
)(
  "channels that are %s at %i Hz decode to the samples of a full stereo decoding",
  async (_, rateHz, right, flags, expected) => {
    const bytes = encodeMp3(right, rateHz, flags);
    expect(await hasEqualChannels(createBlobByteSource(new Blob([bytes]), "a.mp3"), 0, MP3_SYNTAX)).toBe(expected);
    const codec = await createMp3Codec({ isFreeFormat: false, areChannelsEqual: false });
    const toBase64 = (samples) => new Uint8Array(samples.map((value) => value + 0).buffer).toBase64();
    expect((await readAll(bytes)).channels.map(toBase64)).toEqual(codec.decode(bytes).channelData.map(toBase64));
  },
);
