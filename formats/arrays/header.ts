/** What the start of an IDX or .npy file says about its numbers. */
import { InputError } from '../../core/errors.js';
import { quoted } from '../tables/names.js';

export interface ArrayHeader {
  format: 'idx' | 'npy';
  shape: number[];
  /** As NumPy writes it, without the byte order: `u1`, `f8`, or `U5` for five characters. */
  type: string;
  bigEndian: boolean;
  /** The first axis varies fastest, as it does in what pandas gives. */
  fortran: boolean;
}

/** Gives the next bytes of the file: as many as are asked for, unless it ends. */
export type Take = (count: number) => Promise<Buffer>;

const IDX_TYPES: Record<number, string> = {
  8: 'u1',
  9: 'i1',
  11: 'i2',
  12: 'i4',
  13: 'f4',
  14: 'f8',
};
const LONGEST_HEADER = 65_536;

export const cutShort = (shown: string) =>
  new InputError(`${shown} is cut short: it ends before all that its header announces`);

async function idxHeader(start: Buffer, take: Take, shown: string): Promise<ArrayHeader> {
  const sizes = await take(4 * start[3]);
  if (sizes.length < 4 * start[3]) throw cutShort(shown);
  const shape = Array.from({ length: start[3] }, (_, i) => sizes.readUInt32BE(4 * i));
  return { format: 'idx', shape, type: IDX_TYPES[start[2]], bigEndian: true, fortran: false };
}

async function npyHeader(take: Take, shown: string): Promise<ArrayHeader> {
  const lengthBytes = (await take(4))[2] === 1 ? 2 : 4;
  const length = await take(lengthBytes);
  if (length.length < lengthBytes) throw cutShort(shown);
  const text = String(await take(Math.min(length.readUIntLE(0, lengthBytes), LONGEST_HEADER)));
  const [, descr] = /['"]descr['"]:\s*(\[|['"][^'"]*)/.exec(text) ?? [];
  const [, sizes] = /['"]shape['"]:\s*\(([\dL,\s]*)\)/.exec(text) ?? [];
  if (descr === undefined || sizes === undefined)
    throw new InputError(`${shown} starts as a .npy file does, but its header is damaged`);
  const [, order, type] = /^['"]([<>|=])(b1|[ui][1248]|f[248]|[US][1-9]\d{0,2})$/.exec(descr) ?? [];
  if (!type) {
    const what =
      descr === '['
        ? 'records'
        : /O$/.test(descr)
          ? 'Python objects'
          : `the type ${quoted(descr.slice(1))}`;
    throw new InputError(
      `${shown} holds ${what}, not plain numbers. Save it with .astype(float), or .astype(str) for names`,
    );
  }
  const shape = (sizes.match(/\d+/g) ?? []).map(Number);
  const fortran = /['"]fortran_order['"]:\s*True/.test(text);
  return { format: 'npy', shape, type, bigEndian: order === '>', fortran };
}

/** Undefined for a file of any other kind. */
export async function headerOf(take: Take, shown: string): Promise<ArrayHeader | undefined> {
  const start = await take(4);
  const text = start.toString('latin1');
  if (text === '\x93NUM') return npyHeader(take, shown);
  if (text === 'PK\x03\x04' && /\.npz$/i.test(shown))
    throw new InputError(
      `${shown} is an archive of several arrays. Unzip it, and name the .npy files`,
    );
  const isIdx = text.startsWith('\0\0') && start[2] in IDX_TYPES && start[3] > 0;
  return isIdx ? idxHeader(start, take, shown) : undefined;
}
