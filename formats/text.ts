import { open, stat, type FileHandle } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { InputError, messageOf } from '../core/errors.js';
import { gunzip } from './gzip.js';
import { piecesOf } from './pieces.js';
import {
  binaryFormatOf,
  checkStart,
  SIGNATURE_BYTES,
  type BinaryFormat,
  type Packing,
} from './sniff/signatures.js';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EACCES: 'permission to read it is denied',
  ERR_ENCODING_INVALID_ENCODED_DATA:
    'it is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, "CSV UTF-8")',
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

/** The most by which it can shrink anything. */
const GZIP_RATIO = 1032;

async function formatOf(file: FileHandle): Promise<BinaryFormat | undefined> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(SIGNATURE_BYTES), { position: 0 });
  return binaryFormatOf(buffer.subarray(0, bytesRead));
}

/** A file's size, and the format of its bytes as they are stored. Text has none. */
export async function storedAs(path: string, shown: string) {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    return { format: await formatOf(file), size: (await file.stat()).size };
  } catch (error) {
    throw unreadable(error, shown);
  } finally {
    await file?.close();
  }
}

async function unpacked(file: FileHandle, packing?: Packing) {
  if (packing === 'bzip2')
    return (await import('./bzip2.js')).bunzip2(file.fd, (await file.stat()).size);
  return packing ? gunzip(file) : piecesOf(file);
}

/**
 * A file's bytes in pieces, unpacked if it is gzip or bzip2. `maxBytes` bounds what comes out.
 * A known format other than text is refused by its name, unless the reader `takes` it.
 */
export async function* bytesOf(
  path: string,
  shown: string,
  maxBytes: number,
  takes: readonly BinaryFormat[] = [],
): AsyncGenerator<Uint8Array> {
  let file: FileHandle | undefined, packing: Packing | undefined;
  try {
    file = await open(path);
    const format = await formatOf(file);
    if (format === 'gzip' || format === 'bzip2') packing = format;
    let size = 0;
    for await (const piece of await unpacked(file, packing)) {
      if (size === 0) checkStart(piece, shown, takes, packing);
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
  const { format, size } = await storedAs(path, shown);
  if (format !== 'gzip' || size * GZIP_RATIO <= maxBytes) return;
  for await (const piece of bytesOf(path, shown, maxBytes)) void piece;
}
