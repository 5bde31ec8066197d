import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { deflateSync, gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { PIECE_BYTES } from '../../formats/pieces.ts';
import { fileFeed, pipeFeed } from '../../formats/streams/feed.ts';
import { readText } from '../../formats/text.ts';
import { npy } from '../support/models.js';
import { folderWith, load, loadFrom, RAW } from './helpers.js';

const bytes = (text) => Buffer.from(text, 'latin1');
const zipOf = (name, text = 'a,y\n') => zipSync({ [name]: bytes(text) }, { level: 0 });
const textOf = (file, name = 'f') => readText(join(folderWith({ f: file }), 'f'), name, 1e7);
const CSV = 'a,y\n1,2\n3,5\n';

describe('a format that is not read is refused by its name', () => {
  test.each([
    [bytes('MATLAB 5.0 MAT-file Platform: posix\0'), /a MATLAB file.*loadmat/],
    [bytes('MATLAB 7.3 MAT-file, Platform: GLNXA64\0'), /MATLAB 7.3.*h5py/],
    [bytes('\x89HDF\r\n\x1a\n\0'), /HDF5/],
    [bytes('\x80\x04\x95\0'), /pickle. If you trust it/],
    [bytes('(dp0\nVX\n'), /pickle/],
    [bytes('\x80\x04\x95\x8c\x13joblib.numpy_pickle'), /joblib.load/],
    [deflateSync(CSV), /joblib.load/],
    [zipOf('archive/data.pkl'), /PyTorch/],
    [zipOf('[Content_Types].xml'), /Excel workbook.*read_excel/],
    [bytes('\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1'), /Excel 97/],
    [zipOf('mimetype', 'application/vnd.oasis.opendocument.spreadsheet'), /OpenDocument/],
    [zipOf('t.csv'), /a zip archive.*unzip/],
    [gzipSync(`${'t.csv'.padEnd(257, '\0')}ustar\x0000`), /tar archive.*tar -xf/],
    [bytes('\xfd7zXZ\0'), /xz -dc/],
    [bytes('\x28\xb5\x2f\xfd'), /zstd -dc/],
    [bytes('7z\xbc\xaf\x27\x1c'), /7z x/],
    [bytes('ARROW1\0\0'), /read_feather/],
    [bytes('SQLite format 3\0'), /sqlite3 -header/],
    [gzipSync('X\n\0\0\0\x03'), /readRDS/],
    [gzipSync('RDX3\nX\n\0'), /RData/],
    [bytes('<stata_dta><header>'), /Stata/],
    [bytes('$FL2@(#) IBM SPSS'), /SPSS/],
    [bytes('HEADER RECORD*******LIBRARY HEADER RECORD'), /SAS/],
    [bytes('\x89PNG\r\n'), /PNG image/],
    [bytes('%PDF-1.7\n'), /PDF/],
    [Buffer.from(`\ufeff${CSV}`, 'utf16le'), /UTF-16 text.*iconv/],
    [gzipSync(bytes('\x80\x02}')), /pickle, inside gzip. First unpack it with: gzip -dc/],
    [gzipSync(gzipSync(CSV)), /gzip, inside gzip/],
  ])('as a table, as labels and as text, %#', async (file, message) => {
    await expect(load(file)).rejects.toThrow(message);
    await expect(textOf(file)).rejects.toThrow(message);
    const folder = folderWith({ x: npy([[1.5], [0.5]]), y: file });
    await expect(loadFrom(folder, { path: 'x', labels: 'y' })).rejects.toThrow(message);
  });

  test('as a stream', async () => {
    const feed = await fileFeed(join(folderWith({ f: gzipSync(CSV) }), 'f'), 'f');
    await expect(feed.more().finally(feed.release)).rejects.toThrow('packed with gzip');
    const piped = pipeFeed(Readable.from([gzipSync(CSV)]), 'standard input');
    await expect(piped.more()).rejects.toThrow('gzip -dc < FILE');
    await expect(textOf(npy([[1, 2]]))).rejects.toThrow('a .npy array');
  });

  test.each([
    'PAR1',
    'PARENT',
    'x^2',
    'BMI',
    'ORC',
    'CDF',
    'FEA1',
    'GIF89a',
    'MATLAB',
    'PK',
    'BZh9',
  ])('but a first column may be called %s', async (name) =>
    expect(await textOf(`${name},y\n1,2\n`)).toBe(`${name},y\n1,2\n`),
  );

  test.each(['t.gz', "it's $(echo no) `echo no`; *.gz", '-t "x".gz'])(
    'and a shell runs the line on %s',
    async (name) => {
      const cwd = folderWith({ [name]: gzipSync(gzipSync(CSV)) });
      const { message } = await readText(join(cwd, name), name, 1000).catch((error) => error);
      execFileSync('sh', ['-c', message.split('with: ')[1]], { cwd });
      expect(readFileSync(join(cwd, `${name}.unpacked`))).toEqual(gzipSync(CSV));
    },
  );
});

describe('the members of a gzip file', () => {
  const first = gzipSync('a,y\n1,2\n');
  const second = gzipSync('3,5\n');
  const toEdge = PIECE_BYTES - first.length;

  test.each([0, 1, 512, toEdge - 1, toEdge, toEdge + 1, 3 * PIECE_BYTES])(
    'are all read with %i zeros after each',
    async (count) => {
      const zeros = Buffer.alloc(count);
      expect(await textOf(Buffer.concat([first, zeros, second, zeros]))).toBe(CSV);
    },
  );

  test('are all read where one ends with a piece of the file', async () => {
    const stored = (length) => gzipSync('x'.repeat(length), { level: 0 });
    const length = 2 * PIECE_BYTES - stored(PIECE_BYTES).length;
    for (let n = length - 6; n < length + 6; n++) {
      const file = Buffer.concat([stored(n), Buffer.alloc(3), second]);
      expect(await textOf(file)).toBe(`${'x'.repeat(n)}3,5\n`);
    }
  });

  test.each(['3,5\n', '\0\x003,5\n', '\x1f', '\n'])('are refused before %j', (rest) =>
    expect(textOf(Buffer.concat([first, bytes(rest)]))).rejects.toThrow('gzip data is damaged'),
  );
});

test.each(['\0', '\0\0\0\0\0\0\0\0', '3,5\n'])('bzip2 data is refused before %j', async (rest) => {
  const packed = Buffer.from(
    'QlpoOTFBWSZTWWzmvfUAAAVZgAAQAAQ6ACAAACAgACIeoYhDAic044AeLuSKcKEg2c176g==',
    'base64',
  );
  expect(await textOf(packed)).toBe(CSV);
  for (const after of [[], [packed]])
    await expect(textOf(Buffer.concat([packed, bytes(rest), ...after]))).rejects.toThrow('bzip2');
});

describe('the header of a .npy file', () => {
  const headed = (text) =>
    Buffer.concat([
      bytes(`\x93NUMPY\x01\0${String.fromCharCode(text.length)}\0${text}`),
      Buffer.from(Float64Array.of(1, 7, 4, 2, 0, 5).buffer),
    ]);

  test.each([
    "{'descr': '<f8', 'fortran_order' : True,'shape': (3, 2), }",
    '{"shape":(3,2),"fortran_order":True,"descr":"<f8"}',
    "{ u'fortran_order'\t:\n True , 'descr' : 'f8' , 'shape' : ( 3L , 2L , ) }  \n",
    "{'descr': '<f8', # 'shape': (2, 3)\n 'fortran_order': True, 'shape': (3, 2)}",
  ])('may be %j', async (text) => {
    const { rows } = await load(headed(text), RAW);
    expect(rows[0].join(' ')).toBe('1,2 7,0 4,5');
  });

  test.each([
    "{'descr': '<f8', 'shape': (3, 2)}",
    "{'descr': '<f8', 'fortran_order': 'True', 'shape': (3, 2)}",
    "{'descr': '<f8', 'fortran_order': True, 'shape': (3 2)}",
    "{'descr': '<f8', 'fortran_order': True, 'shape': (-3, -2)}",
    "{'descr': '<f8', 'fortran_order': True, 'shape': (3, 2)} }",
  ])('may not be %j', (text) => expect(load(headed(text))).rejects.toThrow('header is damaged'));
});
