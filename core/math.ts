/**
 * Elementary functions with the same bits in every JavaScript engine. The language lets `Math.exp`
 * and its kin round as an engine likes, but fixes the arithmetic that is used here. The bits are
 * those of Node.js 20 on x64, so the order of the operations and every threshold must stay.
 *
 * The methods and coefficients are fdlibm's, which carries this notice:
 * Copyright (C) 1993 by Sun Microsystems, Inc. All rights reserved. Developed at SunSoft, a Sun
 * Microsystems, Inc. business. Permission to use, copy, modify, and distribute this software is
 * freely granted, provided that this notice is preserved.
 */

const bytes = new DataView(new ArrayBuffer(8));

/** The sign, the exponent and the first 20 bits of the fraction. */
function highWord(x: number): number {
  bytes.setFloat64(0, x, true);
  return bytes.getInt32(4, true);
}

/** The number of least magnitude that has this high word. */
function fromHighWord(high: number): number {
  bytes.setInt32(0, 0, true);
  bytes.setInt32(4, high, true);
  return bytes.getFloat64(0, true);
}

const exponentOf = (x: number) => ((highWord(x) >> 20) & 0x7ff) - 1023;

const POWERS = new Float64Array(2098);
for (let i = 0, power = Number.MIN_VALUE; i < POWERS.length; i++, power *= 2) POWERS[i] = power;
/** k must be a whole number from −1074 to 1023. */
const twoTo = (k: number) => POWERS[k + 1074];

// ln 2 in two parts, of which the first is short enough to multiply by an exponent exactly.
const LN2_HIGH = 0.6931471803691238;
const LN2_LOW = 1.9082149292705877e-10;
const HALF_LN2 = fromHighWord(0x3fd62e43);

/** eˣ, as 2ᵏ eʳ with |r| ≤ ½ ln 2. */
export function exp(x: number): number {
  const size = Math.abs(x);
  if (!(size < 746)) return x < 0 ? 0 : x * Infinity;
  if (size < 3.725290298461914e-9) return 1 + x;
  // The approximation is one unit too high here.
  if (x === 1) return Math.E;
  const k = size < HALF_LN2 ? 0 : (Math.LOG2E * x + (x < 0 ? -0.5 : 0.5)) | 0;
  const high = x - k * LN2_HIGH;
  const low = k * LN2_LOW;
  const r = high - low;
  const z = r * r;
  const rest = 6.613756321437934e-5 + z * (-1.6533902205465252e-6 + z * 4.1381367970572385e-8);
  const c = r - z * (0.16666666666666602 + z * (-2.7777777777015593e-3 + z * rest));
  const y = 1 - (low - (r * c) / (2 - c) - high);
  // At either end of the range 2ᵏ is no normal number, so it is applied in two steps.
  return size < 700 ? y * twoTo(k) : y * twoTo(k >> 1) * twoTo(k - (k >> 1));
}

// With s = f / (2 + f), ln(1 + f) = 2s + s (L1 s² + L2 s⁴ + … + L7 s¹⁴).
const L1 = 0.6666666666666735;
const L2 = 0.3999999999940942;
const L3 = 0.2857142874366239;
const L4 = 0.22222198432149784;
const L5 = 0.1818357216161805;
const L6 = 0.15313837699209373;
const L7 = 0.14798198605116586;

/** ln x, as k ln 2 + ln(1 + f) with 1 + f between √½ and √2. */
export function log(x: number): number {
  if (!(x > 0 && x < Infinity)) return x === 0 ? -Infinity : x < 0 ? NaN : x;
  const shift = x < 2.2250738585072014e-308 ? 54 : 0;
  const normal = x * twoTo(shift);
  const word = highWord(normal);
  const fraction = word & 0xfffff;
  const exponent = ((word + 0x95f64) >> 20) - 1023;
  const f = normal * twoTo(-exponent) - 1;
  const k = exponent - shift;
  const high = k * LN2_HIGH;
  const low = k * LN2_LOW;
  if (((fraction + 2) & 0xfffff) < 3) return high - (f * f * (0.5 - (1 / 3) * f) - low - f);
  const s = f / (2 + f);
  const z = s * s;
  const w = z * z;
  const series = z * (L1 + w * (L3 + w * (L5 + w * L7))) + w * (L2 + w * (L4 + w * L6));
  if (fraction < 0x6147a || fraction > 0x6b851) return high - (s * (f - series) - low - f);
  const half = 0.5 * f * f;
  return high - (half - (s * (half + series) + low) - f);
}

const LOG1P_BELOW = fromHighWord(0xbfd2bec5);
const LOG1P_ABOVE = fromHighWord(0x3fda827a);

/** ln(1 + x), which stays accurate for a small x. */
export function log1p(x: number): number {
  if (!(x > -1 && x < Infinity)) return log(1 + x);
  if (Math.abs(x) < 1.862645149230957e-9) return x - x * x * 0.5;
  let f = x;
  let high = 0;
  let low = 0;
  if (x <= LOG1P_BELOW || x >= LOG1P_ABOVE) {
    const huge = x >= 9007199254740992;
    const sum = huge ? x : 1 + x;
    const word = highWord(sum);
    const fraction = word & 0xfffff;
    const k = ((word + 0x95f62) >> 20) - 1023;
    const roundedOff = sum >= 2 ? 1 - (sum - x) : x - (sum - 1);
    f = sum * twoTo(-k) - 1;
    high = k * LN2_HIGH;
    low = k * LN2_LOW + (huge || k === 0 ? 0 : roundedOff / sum);
    if (fraction === 0 || fraction > 0xffffc)
      return high - (0.5 * f * f * (1 - (2 / 3) * f) - low - f);
  }
  const half = 0.5 * f * f;
  const s = f / (2 + f);
  const z = s * s;
  const series = z * (L1 + z * (L2 + z * (L3 + z * (L4 + z * (L5 + z * (L6 + z * L7))))));
  return high - (half - (s * (half + series) + low) - f);
}

/** An angle as quarters · π/2 + head + tail, with |head| at most about π/4 and a far smaller tail. */
interface Reduced {
  quarters: number;
  head: number;
  tail: number;
}

const QUARTER_PI = fromHighWord(0x3fe921fc);
const LARGE_ANGLE = fromHighWord(0x413921fc);
// π/2 in pieces of 33 bits, and what is left of it after each.
const PIECES = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21];
const LEFT = [6.077100506506192e-11, 2.0222662487959506e-21, 8.4784276603689e-32];

/** Cody and Waite's reduction of an angle above π/4. It takes more of π/2 only where bits cancel. */
function reduce(angle: number): Reduced {
  if (angle >= LARGE_ANGLE) return reduceLarge(angle);
  const quarters = (angle * 0.6366197723675814 + 0.5) | 0;
  let rest = angle - quarters * PIECES[0];
  let excess = quarters * LEFT[0];
  if (quarters >= 32 || highWord(angle) === highWord(quarters * (Math.PI / 2))) {
    for (let i = 1; i < PIECES.length; i++) {
      if (exponentOf(angle) - exponentOf(rest - excess) < 33 * i - 16) break;
      const before = rest;
      const piece = quarters * PIECES[i];
      rest = before - piece;
      excess = quarters * LEFT[i] - (before - rest - piece);
    }
  }
  const head = rest - excess;
  return { quarters, head, tail: rest - head - excess };
}

// 2/π and π/2 in digits of 24 bits.
const TWO_OVER_PI =
  'a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424dd2e00649' +
  '2eea09d1921cfe1deb1cb129a73ee88235f52ebb4484e99c7026b45f7e413991d639835339f49c845f8b' +
  'bdf9283b1ff897ffde05980fef2f118b5a0a6d1f6d367ecf27cb09b74f463f669e5fea2d7527bac7ebe5' +
  'f17b3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b6babf0cfbc209af4361da9e391615ee61b08';
const HALF_PI = [
  1.570796251296997, 7.549789415861596e-8, 5.390302529957765e-15, 3.282003415807913e-22,
  1.270655753080676e-29,
];
const twoOverPi = (i: number) => (i < 0 ? 0 : parseInt(TWO_OVER_PI.slice(6 * i, 6 * i + 6), 16));

/** Payne and Hanek's reduction, which multiplies by only those digits of 2/π that matter. */
function reduceLarge(angle: number, extraDigits = 4): Reduced {
  const exponent = exponentOf(angle) - 23;
  const own = [0, 24, 48].map((bits) => Math.floor((angle * twoTo(bits - exponent)) % 0x1000000));
  const first = Math.max(0, Math.floor((exponent - 3) / 24));
  let product = 0n;
  for (let i = first; i <= first + extraDigits; i++) {
    const column = own.reduce((sum, digit, j) => sum + digit * twoOverPi(i - j), 0);
    product = (product << 24n) + BigInt(column);
  }
  const fractionBits = 24 * (first + extraDigits + 1) - exponent;
  const fraction = BigInt.asIntN(fractionBits, product);
  const sign = fraction < 0n ? -1 : 1;
  const digits: number[] = [];
  for (let left = BigInt(sign) * fraction; left > 0n; left >>= 24n)
    digits.unshift(Number(left & 0xffffffn) * twoTo(24 * digits.length - fractionBits));
  if (digits.length < 5) return reduceLarge(angle, extraDigits + 5 - digits.length);
  const terms = digits.map((_, i) =>
    HALF_PI.reduce((sum, piece, j) => sum + piece * (digits[i - j] ?? 0), 0),
  );
  const head = terms.reduceRight((sum, term) => sum + term);
  const tail = terms.slice(1).reduce((sum, term) => sum + term, terms[0] - head);
  const quarters = Number(((product - fraction) >> BigInt(fractionBits)) & 3n);
  return { quarters, head: sign * head, tail: sign * tail };
}

/** Below it, sin x rounds to x and cos x to 1. */
const TINY_ANGLE = 7.450580596923828e-9;

/** sin(x + tail) for |x| ≤ π/4. An angle that was not reduced has no tail. */
function sineNearZero(x: number, tail?: number): number {
  if (Math.abs(x) < TINY_ANGLE) return x;
  const z = x * x;
  const cube = z * x;
  const last = 2.7557313707070068e-6 + z * (-2.5050760253406863e-8 + z * 1.58969099521155e-10);
  const rest = 0.00833333333332249 + z * (-1.984126982985795e-4 + z * last);
  const first = -0.16666666666666632;
  if (tail === undefined) return x + cube * (first + z * rest);
  return x - (z * (0.5 * tail - cube * rest) - tail - cube * first);
}

/** cos(x + tail) for |x| ≤ π/4. */
function cosineNearZero(x: number, tail: number): number {
  const z = x * x;
  const last = -2.7557314351390663e-7 + z * (2.087572321298175e-9 + z * -1.1359647557788195e-11);
  const rest =
    z * (0.0416666666666666 + z * (-0.001388888888887411 + z * (2.480158728947673e-5 + z * last)));
  // About |x|/4 is taken from both 1 and x²/2, which is exact and makes their difference round less.
  const word = highWord(Math.abs(x));
  const part = word < 0x3fd33333 ? 0 : word > 0x3fe90000 ? 0.28125 : fromHighWord(word - 0x200000);
  return 1 - part - (0.5 * z - part - (z * rest - x * tail));
}

/** sin(angle + turn · π/2) for an angle above π/4. */
function turnedSine(angle: number, turn: number): number {
  if (!(angle < Infinity)) return NaN;
  const { quarters, head, tail } = reduce(angle);
  const quadrant = quarters + turn;
  const value = quadrant & 1 ? cosineNearZero(head, tail) : sineNearZero(head, tail);
  return quadrant & 2 ? -value : value;
}

export function sin(x: number): number {
  return Math.abs(x) < QUARTER_PI ? sineNearZero(x) : turnedSine(Math.abs(x), x < 0 ? 2 : 0);
}

export function cos(x: number): number {
  return Math.abs(x) < QUARTER_PI ? cosineNearZero(x, 0) : turnedSine(Math.abs(x), 1);
}
