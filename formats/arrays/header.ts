/** What the start of an IDX or .npy file says about its numbers. */
import { InputError } from '../../core/errors.js';
import { binaryFormatOf } from '../sniff/signatures.js';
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
const PLAIN_TYPE = /^([<>|=]?)(b1|[ui][1248]|f[248]|[US][1-9]\d{0,2})$/;
const LONGEST_HEADER = 65_536;

export const cutShort = (shown: string) =>
  new InputError(`${shown} is cut short: it ends before all that its header announces`);

async function idxHeader(start: Buffer, take: Take, shown: string): Promise<ArrayHeader> {
  const sizes = await take(4 * start[3]);
  if (sizes.length < 4 * start[3]) throw cutShort(shown);
  const shape = Array.from({ length: start[3] }, (_, i) => sizes.readUInt32BE(4 * i));
  return { format: 'idx', shape, type: IDX_TYPES[start[2]], bigEndian: true, fortran: false };
}

/** The header is a Python dictionary, which is JSON in another spelling. */
function fieldsOf(text: string): Record<string, unknown> | undefined {
  const json = text
    .replace(/#.*|(?<=\d)L/g, '')
    .replace(/u?'/g, '"')
    .replaceAll('(', '[')
    .replaceAll(')', ']')
    .replace(/,(?=\s*[\]}])/g, '')
    .replace(/True|False/g, (word) => word.toLowerCase());
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

async function npyHeader(take: Take, shown: string): Promise<ArrayHeader> {
  const lengthBytes = (await take(4))[2] === 1 ? 2 : 4;
  const length = await take(lengthBytes);
  if (length.length < lengthBytes) throw cutShort(shown);
  const text = String(await take(Math.min(length.readUIntLE(0, lengthBytes), LONGEST_HEADER)));
  const { descr, shape, fortran_order: fortran } = fieldsOf(text) ?? {};
  const isShape =
    Array.isArray(shape) && shape.every((size) => Number.isInteger(size) && size >= 0);
  if (descr === undefined || !isShape || typeof fortran !== 'boolean')
    throw new InputError(`${shown} starts as a .npy file does, but its header is damaged`);
  const [, order, type] = (typeof descr === 'string' && PLAIN_TYPE.exec(descr)) || [];
  if (!type) {
    const what =
      typeof descr !== 'string'
        ? 'records'
        : /O\d?$/.test(descr)
          ? 'Python objects'
          : `the type ${quoted(descr)}`;
    throw new InputError(
      `${shown} holds ${what}, not plain numbers. Save it with .astype(float), or .astype(str) for names`,
    );
  }
  return { format: 'npy', shape, type, bigEndian: order === '>', fortran };
}

/** Undefined for a file of any other kind. */
export async function headerOf(take: Take, shown: string): Promise<ArrayHeader | undefined> {
  const start = await take(4);
  if (start.toString('latin1') === '\x93NUM') return npyHeader(take, shown);
  return binaryFormatOf(start) === 'idx' ? idxHeader(start, take, shown) : undefined;
}
