import type { FileHandle } from 'node:fs/promises';
import { createGunzip, type Gunzip } from 'node:zlib';
import { PIECE_BYTES, piecesOf } from './pieces.js';

/** Writes until zlib leaves a byte untaken, which it does at a zero after a member. */
async function feed(stream: Gunzip, pieces: AsyncIterable<Buffer>): Promise<void> {
  let written = 0;
  for await (const piece of pieces) {
    await new Promise((resolve) => stream.write(piece, resolve));
    written += piece.length;
    if (stream.destroyed || stream.bytesWritten < written) break;
  }
  stream.end();
}

/** Where the first byte that is not zero stands, from `position` on. */
async function afterPadding(file: FileHandle, position: number): Promise<number | undefined> {
  for await (const piece of piecesOf(file, position)) {
    const at = piece.findIndex((byte) => byte !== 0);
    if (at >= 0) return position + at;
    position += piece.length;
  }
  return undefined;
}

/** What all the members of a gzip file hold. Tapes and block devices leave zeros between them. */
export async function* gunzip(file: FileHandle): AsyncGenerator<Uint8Array> {
  for (let start: number | undefined = 0; start !== undefined;) {
    const stream = createGunzip({ chunkSize: PIECE_BYTES });
    feed(stream, piecesOf(file, start)).catch((error: Error) => stream.destroy(error));
    yield* stream;
    start = await afterPadding(file, start + stream.bytesWritten);
  }
}
