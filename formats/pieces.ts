import type { FileHandle } from 'node:fs/promises';

/** The text of a larger piece is a large object to V8, which takes longer to make. */
export const PIECE_BYTES = 1 << 16;

/** Up to `length` bytes from `position`: fewer if the file ends. */
async function bytesAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(
    Buffer.allocUnsafeSlow(length),
    0,
    length,
    position,
  );
  return buffer.subarray(0, bytesRead);
}

/** The bytes of an open file from `start`. Each piece is read while the last is in use. */
export async function* piecesOf(file: FileHandle, start = 0) {
  const read = () => bytesAt(file, start, PIECE_BYTES);
  for (let next = read(), piece; (piece = await next).length > 0; yield piece) {
    start += piece.length;
    next = read();
    // A failure is thrown when its piece is asked for, which may be never.
    next.catch(() => undefined);
  }
}
