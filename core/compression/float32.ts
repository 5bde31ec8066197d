import { defineCompressor } from './types.js';

export const float32 = defineCompressor({
  name: 'float32',
  description: 'Every number as a 32-bit float.',
  bits: (size) => 32 * size,
  contraction: () => 1,
  encode(v, out) {
    for (const x of v) out.writeFloat32(x);
  },
  decode(out, from) {
    for (let i = 0; i < out.length; i++) out[i] = from.readFloat32();
  },
});
