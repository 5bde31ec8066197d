/** The members of a zip archive, each read in pieces and checked against its sum. */
import { open, type FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { crc32, createInflateRaw } from 'node:zlib';
import { InputError } from '../../core/errors.js';
import { bytesAt, PIECE_BYTES, piecesOf } from '../pieces.js';
import { quoted } from '../tables/names.js';
import { unreadable } from '../text.js';

export interface Member {
  name: string;
  /** Stored or deflated, and not encrypted. */
  readable: boolean;
  deflated: boolean;
  checksum: number;
  size: number;
  packedSize: number;
  /** Where its data starts. */
  start: number;
}

const END = { mark: 'PK\x05\x06', bytes: 22, longestComment: 65_535 };
const LOCATOR = { mark: 'PK\x06\x07', bytes: 20 };
const ENTRY = { mark: 'PK\x01\x02', bytes: 46 };
const LOCAL_BYTES = 30;
const LONGEST_DIRECTORY = 1 << 22;
/** A field that holds this has its value in the zip64 record. */
const IN_ZIP64 = 0xffffffff;

const damaged = (shown: string) =>
  new InputError(`cannot read ${shown}: its zip data is damaged or cut short`);
const hasMark = (bytes: Buffer, at: number, { mark }: { mark: string }) =>
  at >= 0 && bytes.toString('latin1', at, at + mark.length) === mark;
const longAt = (bytes: Buffer, at: number) => Number(bytes.readBigUInt64LE(at));
const opened = (path: string, shown: string) =>
  open(path).catch((error) => Promise.reject(unreadable(error, shown)));

async function directoryOf(file: FileHandle) {
  const { size } = await file.stat();
  const tailBytes = Math.min(size, LOCATOR.bytes + END.bytes + END.longestComment);
  const tail = await bytesAt(file, size - tailBytes, tailBytes);
  const end = tail.lastIndexOf(END.mark, -END.bytes, 'latin1');
  if (end < 0) throw new Error('it has no end record');
  let count = tail.readUInt16LE(end + 10);
  let length = tail.readUInt32LE(end + 12);
  let offset = tail.readUInt32LE(end + 16);
  if (hasMark(tail, end - LOCATOR.bytes, LOCATOR)) {
    const end64 = await bytesAt(file, longAt(tail, end - 12), 56);
    count = longAt(end64, 32);
    length = longAt(end64, 40);
    offset = longAt(end64, 48);
  }
  return { count, entries: await bytesAt(file, offset, Math.min(length, LONGEST_DIRECTORY)) };
}

async function memberOf(
  file: FileHandle,
  entry: Buffer,
  name: Buffer,
  extra: Buffer,
): Promise<Member> {
  let at = 0;
  while (at + 4 <= extra.length && extra.readUInt16LE(at) !== 1)
    at += 4 + extra.readUInt16LE(at + 2);
  const zip64 = extra.subarray(at + 4);
  let taken = 0;
  const [size, packedSize, offset] = [24, 20, 42].map((field) => {
    const value = entry.readUInt32LE(field);
    return value === IN_ZIP64 ? longAt(zip64, 8 * taken++) : value;
  });
  const local = await bytesAt(file, offset, LOCAL_BYTES + name.length);
  // No sum covers a name, so its two copies are compared.
  if (!name.equals(local.subarray(LOCAL_BYTES))) throw new Error('the names differ');
  const start = offset + LOCAL_BYTES + local.readUInt16LE(26) + local.readUInt16LE(28);
  const method = entry.readUInt16LE(10);
  const encrypted = (entry[8] & 1) === 1;
  const deflated = method === 8;
  const readable = !encrypted && (deflated || method === 0);
  return {
    name: String(name),
    readable,
    deflated,
    checksum: entry.readUInt32LE(16),
    size,
    packedSize,
    start,
  };
}

export async function membersOf(path: string, shown: string): Promise<Member[]> {
  const file = await opened(path, shown);
  try {
    const { count, entries } = await directoryOf(file);
    let rest = entries;
    const members: Member[] = [];
    while (hasMark(rest, 0, ENTRY)) {
      const nameEnd = ENTRY.bytes + rest.readUInt16LE(28);
      const extraEnd = nameEnd + rest.readUInt16LE(30);
      const name = rest.subarray(ENTRY.bytes, nameEnd);
      members.push(await memberOf(file, rest, name, rest.subarray(nameEnd, extraEnd)));
      rest = rest.subarray(extraEnd + rest.readUInt16LE(32));
    }
    if (count === 0 || members.length !== count) throw damaged(shown);
    return members;
  } catch {
    throw damaged(shown);
  } finally {
    await file.close();
  }
}

const inflated = (pieces: AsyncIterable<Buffer>): AsyncIterable<Buffer> =>
  pipeline(pieces, createInflateRaw({ chunkSize: PIECE_BYTES }), () => undefined);

/** No more comes out than the directory announces. The sum is checked after the last piece. */
export async function* bytesOfMember(
  path: string,
  shown: string,
  member: Member,
): AsyncGenerator<Uint8Array> {
  if (!member.readable)
    throw new InputError(
      `cannot read ${shown}: ${quoted(member.name)} is encrypted, or packed as NumPy does not. Save it with np.savez_compressed`,
    );
  const file = await opened(path, shown);
  try {
    const stored = piecesOf(file, member.start, member.start + member.packedSize);
    let size = 0;
    let checksum = 0;
    for await (const piece of member.deflated ? inflated(stored) : stored) {
      if ((size += piece.length) > member.size) break;
      checksum = crc32(piece, checksum);
      yield piece;
    }
    if (size !== member.size || checksum !== member.checksum) throw damaged(shown);
  } catch {
    throw damaged(shown);
  } finally {
    await file.close();
  }
}
