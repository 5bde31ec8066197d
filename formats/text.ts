import { open, stat, type FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '../core/errors.js';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EACCES: 'permission to read it is denied',
  ERR_ENCODING_INVALID_ENCODED_DATA:
    'it is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, "CSV UTF-8"), and unpack any archive but .gz and .bz2',
};

/** Says why reading or decoding failed, without the machine's own path. */
export function unreadable(error: unknown, shown: string): InputError {
  if (error instanceof InputError) return error;
  const { code } = error as NodeJS.ErrnoException;
  return new InputError(
    `cannot read ${shown}: ${code ? (CAUSES[code] ?? code) : messageOf(error)}`,
  );
}

const megabytes = (bytes: number) => `${Number((bytes / 1e6).toPrecision(4))} MB`;

/** Refuses anything but an ordinary file of at most `maxBytes`. */
export async function checkFile(path: string, shown: string, maxBytes: number): Promise<void> {
  const found = await stat(path).catch((error) => Promise.reject(unreadable(error, shown)));
  if (!found.isFile()) {
    const what = found.isDirectory() ? 'a folder' : 'a pipe or a device';
    throw new InputError(`cannot read ${shown}: it is ${what}, not a file`);
  }
  if (found.size > maxBytes) {
    const sizes = `${megabytes(found.size)}, and the limit is ${megabytes(maxBytes)}`;
    throw new InputError(`${shown} is too large: it has ${sizes}`);
  }
}

const PIECE_BYTES = 1 << 17;
/** The most by which it can shrink anything. */
const GZIP_RATIO = 1032;

async function packingOf(file: FileHandle): Promise<'gzip' | 'bzip2' | undefined> {
  const start = (await file.read(Buffer.alloc(10), 0, 10, 0)).buffer.toString('latin1');
  if (start.startsWith('\x1f\x8b')) return 'gzip';
  return /^BZh[1-9]1AY&SY/.test(start) ? 'bzip2' : undefined;
}

async function piecesOf(file: FileHandle, packing?: 'gzip' | 'bzip2') {
  if (packing === 'bzip2')
    return (await import('./bzip2.js')).bunzip2(file.fd, (await file.stat()).size);
  const stored = file.createReadStream({ start: 0, highWaterMark: PIECE_BYTES, autoClose: false });
  return packing
    ? pipeline(stored, createGunzip({ chunkSize: PIECE_BYTES }), () => undefined)
    : stored;
}

/** A file's bytes in pieces, unpacked if it is gzip or bzip2. `maxBytes` bounds what comes out. */
export async function* bytesOf(
  path: string,
  shown: string,
  maxBytes: number,
): AsyncGenerator<Uint8Array> {
  let file: FileHandle | undefined, packing;
  try {
    file = await open(path);
    packing = await packingOf(file);
    let size = 0;
    for await (const piece of await piecesOf(file, packing)) {
      if ((size += piece.length) > maxBytes)
        throw new InputError(
          `${shown} is too large: it holds more than the limit of ${megabytes(maxBytes)}`,
        );
      yield piece;
    }
  } catch (error) {
    if (!packing || error instanceof InputError) throw unreadable(error, shown);
    throw new InputError(`cannot read ${shown}: its ${packing} data is damaged or cut short`);
  } finally {
    await file?.close();
  }
}

/** A whole file as text, without its byte-order mark. `shown` is its name in messages. */
export async function readText(path: string, shown: string, maxBytes: number): Promise<string> {
  await checkFile(path, shown, maxBytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(
      await buffer(bytesOf(path, shown, maxBytes)),
    );
  } catch (error) {
    throw unreadable(error, shown);
  }
}

/** Refuses a gzip file that unpacks past the limit, long before its rows could be parsed that far. */
export async function checkUnpacked(path: string, shown: string, maxBytes: number): Promise<void> {
  const file = await open(path).catch((error) => Promise.reject(unreadable(error, shown)));
  const [packing, { size }] = await Promise.all([packingOf(file), file.stat()]).finally(() =>
    file.close(),
  );
  if (packing !== 'gzip' || size * GZIP_RATIO <= maxBytes) return;
  for await (const piece of bytesOf(path, shown, maxBytes)) void piece;
}
