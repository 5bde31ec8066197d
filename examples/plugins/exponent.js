// A compressor that sends each coordinate as a sign and a power of two, below the largest magnitude.
import { defineCompressor } from 'peergrad/plugin';

const exponent = defineCompressor({
  name: 'exponent',
  description: 'Each coordinate at the nearest of a few halvings of the largest.',
  parameters: { bits: { type: 'integer', default: 3, min: 1, max: 5, description: 'Of a power.' } },
  bits: (size, { bits }) => 32 + size * (1 + bits),
  // With few powers, many coordinates are too small to be sent.
  contraction: (_, { bits }) => (bits > 1 ? 0.85 : 0.3),
  encode(v, out, { bits }) {
    const largest = Math.fround(v.reduce((most, x) => Math.max(most, Math.abs(x)), 0));
    const zero = (1 << bits) - 1;
    out.writeFloat32(largest);
    for (const x of v) {
      let halvings = 0;
      while (halvings < zero && !(Math.abs(x) >= (0.75 * largest) / (1 << halvings))) halvings++;
      out.write(x < 0 ? 1 : 0, 1);
      out.write(halvings, bits);
    }
  },
  decode(out, from, { bits }) {
    const largest = from.readFloat32();
    for (let i = 0; i < out.length; i++) {
      const [sign, halvings] = [from.read(1) ? -1 : 1, from.read(bits)];
      if (halvings < (1 << bits) - 1) out[i] = (sign * largest) / (1 << halvings);
    }
  },
});

export default { compressors: [exponent] };
