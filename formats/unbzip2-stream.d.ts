// The package's own stream unpacks all that it has been given at once, however much comes out.
declare module 'unbzip2-stream/lib/bit_iterator.js' {
  export type Bits = ((count: number) => number) & { bytesRead: number };
  export default function bitIterator(nextBuffer: () => Uint8Array): Bits;
}

declare module 'unbzip2-stream/lib/bzip2.js' {
  import type { Bits } from 'unbzip2-stream/lib/bit_iterator.js';
  const bzip2: {
    /** Gives the block size, in units of 100,000. */
    header(bits: Bits): number;
    /** Unpacks one block, and gives the checksum so far, or null at the end. */
    decompress(
      bits: Bits,
      put: (byte: number) => void,
      work: Int32Array,
      size: number,
      checksum: number,
    ): number | null;
  };
  export default bzip2;
}
