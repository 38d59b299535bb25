// Round numbers for a chart's axis.

const STEPS = 4;

/** Evenly spaced values that enclose `low` to `high`. Those of bytes are powers of two apart. */
export function ticks(low, high, { binary = false, least = 0 } = {}) {
  const rough = Math.max((high - low) / STEPS, least) || 1;
  const step = binary ? 2 ** Math.ceil(Math.log2(rough)) : decimalStep(rough);
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

function decimalStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= rough * (1 - 1e-9));
}

/** Where `value` lies between `low` and `high`, in percent. */
export const place = (value, low, high) => (high > low ? (100 * (value - low)) / (high - low) : 50);
