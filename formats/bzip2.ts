import { readSync } from 'node:fs';
import bitIterator from 'unbzip2-stream/lib/bit_iterator.js';
import bzip2 from 'unbzip2-stream/lib/bzip2.js';

const PIECE_BYTES = 1 << 17;

/** What an open file of `size` bytes holds, unpacked a block at a time as it is asked for. */
export function* bunzip2(file: number, size: number): Generator<Uint8Array> {
  let position = 0;
  const bits = bitIterator(() => {
    const bytes = new Uint8Array(PIECE_BYTES);
    const read = readSync(file, bytes, 0, bytes.length, position);
    if (read === 0) throw new Error('it ends too soon');
    position += read;
    return bytes.subarray(0, read);
  });
  const pieces: Uint8Array[] = [];
  let [piece, filled] = [new Uint8Array(PIECE_BYTES), 0];
  const put = (byte: number) => {
    piece[filled++] = byte;
    if (filled < PIECE_BYTES) return;
    pieces.push(piece);
    [piece, filled] = [new Uint8Array(PIECE_BYTES), 0];
  };
  // Parallel compressors write several streams end to end.
  while (bits.bytesRead < size) {
    const work = new Int32Array(100_000 * bzip2.header(bits));
    for (let checksum: number | null = 0; checksum !== null; yield* pieces.splice(0))
      checksum = bzip2.decompress(bits, put, work, work.length, checksum);
  }
  yield piece.subarray(0, filled);
}
