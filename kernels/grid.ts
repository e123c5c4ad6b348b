/** Converts one frame between planes, `[plane][band]`, and a grid of 8 channels, `[band][channel]`. */
import { sumLanes } from "./shared/lanes";

function getPlane(planes: usize, planeCount: i32, hints: usize, bands: i32, channel: i32): usize {
  return channel < planeCount ? planes + channel * bands * 4 : hints + (channel - planeCount) * bands * 4;
}

/**
 * The first `planeCount` channels are those of `planes`, and the others those of `hints`. `bands` is a multiple of 4.
 */
export function interleavePlanes(planes: usize, planeCount: i32, hints: usize, bands: i32, grid: usize): void {
  for (let channel = 0; channel < 8; channel += 4) {
    const plane0 = inline.always(getPlane(planes, planeCount, hints, bands, channel));
    const plane1 = inline.always(getPlane(planes, planeCount, hints, bands, channel + 1));
    const plane2 = inline.always(getPlane(planes, planeCount, hints, bands, channel + 2));
    const plane3 = inline.always(getPlane(planes, planeCount, hints, bands, channel + 3));
    for (let offset = 0, to = grid + channel * 4; offset < bands * 4; offset += 16, to += 128) {
      const first = v128.load(plane0 + offset);
      const second = v128.load(plane1 + offset);
      const third = v128.load(plane2 + offset);
      const fourth = v128.load(plane3 + offset);
      const lowLeft = f32x4.shuffle(first, second, 0, 4, 1, 5);
      const lowRight = f32x4.shuffle(third, fourth, 0, 4, 1, 5);
      const highLeft = f32x4.shuffle(first, second, 2, 6, 3, 7);
      const highRight = f32x4.shuffle(third, fourth, 2, 6, 3, 7);
      v128.store(to, f64x2.shuffle(lowLeft, lowRight, 0, 2));
      v128.store(to, f64x2.shuffle(lowLeft, lowRight, 1, 3), 32);
      v128.store(to, f64x2.shuffle(highLeft, highRight, 0, 2), 64);
      v128.store(to, f64x2.shuffle(highLeft, highRight, 1, 3), 96);
    }
  }
}

/** out[band] = base[band] + weights · max(0, grid[band]). */
export function projectChannels(grid: usize, bands: i32, weights: usize, base: usize, out: usize): void {
  const zero = f32x4.splat(0);
  for (let band = 0; band < bands; band++) {
    const low = f32x4.mul(f32x4.pmax(v128.load(grid + band * 32), zero), v128.load(weights));
    const high = f32x4.mul(f32x4.pmax(v128.load(grid + band * 32, 16), zero), v128.load(weights, 16));
    store<f32>(out + band * 4, load<f32>(base + band * 4) + inline.always(sumLanes(f32x4.add(low, high))));
  }
}
