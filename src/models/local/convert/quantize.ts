// The two forms in which the converter stores a matrix. Their layouts are llama.cpp's.

interface Quantization {
  /** How many values are stored together, and in how many bytes. A row must be a whole number of blocks. */
  block: number;
  bytes: number;
  encode(values: Float32Array): Uint8Array;
}

export const QUANTIZATIONS = {
  Q8_0: { block: 32, bytes: 34, encode: toEightBits },
  Q4_K: { block: 256, bytes: 144, encode: toFourBits },
} satisfies Record<string, Quantization>;

export type Quant = keyof typeof QUANTIZATIONS;

export function isQuant(name: string): name is Quant {
  return Object.hasOwn(QUANTIZATIONS, name);
}

export function bytesOf(quant: Quant, values: number): number {
  return (values / QUANTIZATIONS[quant].block) * QUANTIZATIONS[quant].bytes;
}

/** Each 32 values become one F16 scale and 32 signed bytes. */
function toEightBits(values: Float32Array): Uint8Array {
  const bytes = new Uint8Array((values.length / 32) * 34);
  for (let from = 0, to = 0; from < values.length; from += 32, to += 34) {
    let largest = 0;
    for (let at = 0; at < 32; at++) largest = Math.max(largest, Math.abs(values[from + at] ?? 0));
    writeF16(bytes, to, largest / 127);
    const steps = largest === 0 ? 0 : 127 / largest;
    for (let at = 0; at < 32; at++) bytes[to + 2 + at] = Math.floor((values[from + at] ?? 0) * steps + 0.5);
  }
  return bytes;
}

/**
 * Each 256 values are eight groups of 32. A value is its group's step times a level from 0 to 15, less its group's
 * offset. The eight steps and offsets take six bits each, as multiples of two F16 numbers.
 */
function toFourBits(values: Float32Array): Uint8Array {
  const bytes = new Uint8Array((values.length / 256) * 144);
  const steps = new Float32Array(8);
  const offsets = new Float32Array(8);
  for (let from = 0, to = 0; from < values.length; from += 256, to += 144) {
    let largestStep = 0;
    let largestOffset = 0;
    for (let group = 0; group < 8; group++) {
      fitGroup(values, from + group * 32, steps, offsets, group);
      largestStep = Math.max(largestStep, steps[group] ?? 0);
      largestOffset = Math.max(largestOffset, offsets[group] ?? 0);
    }
    const stepUnit = writeF16(bytes, to, largestStep / 63);
    const offsetUnit = writeF16(bytes, to + 2, largestOffset / 63);
    for (let group = 0; group < 8; group++) {
      const step = stepUnit && Math.min(63, Math.round((steps[group] ?? 0) / stepUnit));
      const offset = offsetUnit && Math.min(63, Math.round((offsets[group] ?? 0) / offsetUnit));
      if (group < 4) {
        bytes[to + 4 + group] = step;
        bytes[to + 8 + group] = offset;
      } else {
        bytes[to + 8 + group] = (step & 15) | ((offset & 15) << 4);
        setBits(bytes, to + group, (step >> 4) << 6);
        setBits(bytes, to + 4 + group, (offset >> 4) << 6);
      }
      const perStep = step && 1 / (step * stepUnit);
      const shift = offset * offsetUnit;
      for (let at = 0; at < 32; at++) {
        const level = levelOf((values[from + group * 32 + at] ?? 0) + shift, perStep);
        setBits(bytes, to + 16 + (group >> 1) * 32 + at, level << ((group & 1) * 4));
      }
    }
  }
  return bytes;
}

/** Spreads the levels over a group's range, and then takes the step and offset that fit those levels best. */
function fitGroup(
  values: Float32Array,
  from: number,
  steps: Float32Array,
  offsets: Float32Array,
  group: number,
): void {
  let low = 0;
  let high = 0;
  for (let at = from; at < from + 32; at++) {
    const value = values[at] ?? 0;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  const perStep = high === low ? 0 : 15 / (high - low);
  let levels = 0;
  let squares = 0;
  let sum = 0;
  let products = 0;
  for (let at = from; at < from + 32; at++) {
    const value = values[at] ?? 0;
    const level = levelOf(value - low, perStep);
    levels += level;
    squares += level * level;
    sum += value;
    products += level * value;
  }
  const spread = 32 * squares - levels * levels;
  const step = spread > 0 ? (32 * products - levels * sum) / spread : 0;
  const offset = (step * levels - sum) / 32;
  // The format cannot hold a negative offset.
  const fits = step > 0 && offset >= 0;
  steps[group] = fits ? step : (high - low) / 15;
  offsets[group] = fits ? offset : -low;
}

function levelOf(value: number, perStep: number): number {
  const level = (value * perStep + 0.5) | 0;
  return Math.min(Math.max(level, 0), 15);
}

function setBits(bytes: Uint8Array, at: number, bits: number): void {
  bytes[at] = (bytes[at] ?? 0) | bits;
}

/** Writes a number that is not negative, and returns it as it was stored. A fraction that rounds up carries into the exponent by itself. */
function writeF16(bytes: Uint8Array, at: number, value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  const fraction = Math.round(value * 2 ** (10 - exponent));
  const half = ((exponent + 14) << 10) + fraction;
  bytes[at] = half & 0xff;
  bytes[at + 1] = half >> 8;
  return fraction * 2 ** (exponent - 10);
}
