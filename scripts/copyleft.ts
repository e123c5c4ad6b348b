/** The bundled libraries under weak copyleft, whose licences require a way to get and to replace their source. */

interface CopyleftLibrary {
  license: string;
  source: string;
  replacement: string;
}

export const COPYLEFT_LIBRARIES = new Map<string, CopyleftLibrary>([
  [
    "codec-parser",
    {
      license: "LGPL-3.0-or-later",
      source: "the npm package codec-parser at this version, or https://github.com/eshaz/codec-parser",
      replacement:
        "rebuild @audio/decode-vorbis (https://github.com/audiojs/decode) with your version, or edit the unminified copy in its decode-vorbis.js",
    },
  ],
  [
    "Eigen",
    {
      license: "MPL-2.0",
      source:
        "https://gitlab.com/libeigen/eigen, at the revision in cmake/deps.txt of https://github.com/microsoft/onnxruntime",
      replacement: "rebuild onnxruntime-web with your version, and install that build",
    },
  ],
  [
    "mediabunny",
    {
      license: "MPL-2.0",
      source: "src/ in the npm package mediabunny at this version, or https://github.com/Vanilagy/mediabunny",
      replacement: "install your version of mediabunny",
    },
  ],
  [
    "mpg123",
    {
      license: "LGPL-2.1-only",
      source:
        "https://www.mpg123.de; the compiled revision is the submodule modules/mpg123 of https://github.com/eshaz/wasm-audio-decoders, which has the build scripts",
      replacement:
        "rebuild mpg123-decoder there with your version, then @audio/decode-mp3 (https://github.com/audiojs/decode), and install that build",
    },
  ],
]);
