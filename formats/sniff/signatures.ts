/* eslint-disable no-control-regex -- First bytes are mostly control characters. */
/** The formats that a file's first bytes give away, and what to do with those that are not read. */
import { InputError } from '../../core/errors.js';

export type Packing = 'gzip' | 'bzip2';
/** The formats other than text that some reader takes. */
export type BinaryFormat = Packing | 'npy' | 'idx' | 'npz' | 'parquet';

/** Gives a file's name, with an ending added, as one word of a shell. */
type Named = (ending?: string) => string;
type Advice = (file: Named) => string;

interface Signature {
  /** Matches the first bytes, read as Latin-1. It must match no table of text. */
  start: RegExp;
  name: string;
  advice: Advice;
  format?: BinaryFormat;
  /** The advice holds as it is for a file that is packed. */
  unpacks?: true;
}

export const SIGNATURE_BYTES = 4096;

// A file's name is only ever an argument, so that it is never read as code.
const python =
  (modules: string, code: string, lead = 'Convert it'): Advice =>
  (file) =>
    `${lead} with: python -c "import sys, ${modules}; f = sys.argv[1]; ${code}" ${file()}`;
const pandas = (reader: string) =>
  python('pandas as pd', `pd.${reader}(f).to_csv(f + '.csv', index=False)`);
const arrays = (module: string, pairs: string) =>
  python(`numpy as np, ${module}`, `np.savez(f + '.npz', **{${pairs}})`);
const pickled = (module: string, load: string) =>
  python(
    `numpy as np, ${module}`,
    `d = ${load}; d.to_csv(f + '.csv', index=False) if hasattr(d, 'to_csv') else np.savez(f + '.npz', **d) if isinstance(d, dict) else np.savez(f + '.npz', *(d if isinstance(d, tuple) else [d]))`,
    'If you trust it to run code, convert it',
  );
const hdf5 = (array: string) =>
  arrays('h5py', `k: ${array} for k, v in h5py.File(f).items() if isinstance(v, h5py.Dataset)`);
const r =
  (table: string): Advice =>
  (file) =>
    `Convert it with: Rscript -e 'f <- commandArgs(TRUE); write.csv(${table}, paste0(f, ".csv"), row.names = FALSE)' ${file()}`;
const unpacking = (program: string, file: Named) =>
  `${program} -dc < ${file()} > ${file('.unpacked')}`;
const unpack = (program: string) => (file: Named) => `Unpack it with: ${unpacking(program, file)}`;
const extract = (command: string) => (file: Named) =>
  `Name one of the files in it, after: ${command} ${file()}`;
const recode = (from: string) => (file: Named) =>
  `Convert it to UTF-8 with: iconv -f ${from} -t UTF-8 < ${file()} > ${file('.txt')}`;

const workbook = python(
  'pandas as pd',
  "pd.read_excel(f, header=None, dtype=object).to_csv(f + '.csv', header=False, index=False)",
  'Save a sheet as "CSV UTF-8", or convert the first one',
);
const torch = pickled('torch', "torch.load(f, 'cpu', weights_only=False)");
const joblib = pickled('joblib', 'joblib.load(f)');
const image: Advice = () =>
  'Stack the images in one array with a row for each, and save it with np.save("images.npy", images)';
const notText: Advice = () => 'Text is needed here. It can be the path of data.kind: file';

/** The first that matches counts. */
// prettier-ignore
const SIGNATURES: Signature[] = [
  { start: /^\x1f\x8b/, name: 'packed with gzip', advice: unpack('gzip'), format: 'gzip' },
  { start: /^BZh[1-9](1AY&SY|\x17rE8P\x90)/, name: 'packed with bzip2', advice: unpack('bzip2'), format: 'bzip2' },
  { start: /^\x93NUMPY/, name: 'a .npy array', advice: notText, format: 'npy' },
  { start: /^\0\0[\x08\x09\x0b-\x0e][^\0]/, name: 'an IDX array', advice: notText, format: 'idx' },
  { start: /^PAR1\x15/, name: 'a Parquet file', advice: pandas('read_parquet'), format: 'parquet' },
  { start: /^PARE[^]{0,3}\0/, name: 'an encrypted Parquet file', advice: () => 'Save it without encryption' },
  { start: /^PK\x03\x04[^]{26}[^\0-\x1f]+\.npy/, name: 'an .npz archive', advice: extract('unzip'), format: 'npz' },
  { start: /^PK\x03\x04[^]{26}[^\0-\x1f]*\/data\.pkl/, name: 'a PyTorch file', advice: torch },
  { start: /^PK\x03\x04[^]{26}mimetype.*opendocument\.spreadsheet/s, name: 'an OpenDocument workbook', advice: workbook },
  { start: /^PK\x03\x04[^]{26}(\[Content_Types\]\.xml|_rels\/|docProps\/|xl\/)/, name: 'an Excel workbook or another Office file', advice: workbook },
  { start: /^\xd0\xcf\x11\xe0/, name: 'an Excel 97 workbook or another Office file', advice: workbook },
  { start: /^PK(\x03\x04|\x05\x06|\x07\x08)/, name: 'a zip archive', advice: extract('unzip') },
  { start: /^[^]{257}ustar( {2})?\0/, name: 'a tar archive', advice: extract('tar -xf'), unpacks: true },
  { start: /^7z\xbc\xaf\x27\x1c/, name: 'a 7z archive', advice: extract('7z x') },
  { start: /^Rar!\x1a\x07/, name: 'a RAR archive', advice: extract('unrar x') },
  { start: /^\xfd7zXZ\0/, name: 'packed with xz', advice: unpack('xz') },
  { start: /^\x5d\0\0/, name: 'packed with LZMA', advice: unpack('xz') },
  { start: /^(\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18)/, name: 'packed with zstd', advice: unpack('zstd') },
  { start: /^\x04\x22\x4d\x18/, name: 'packed with LZ4', advice: unpack('lz4') },
  { start: /^\x1f\x9d/, name: 'packed with compress (.Z)', advice: unpack('gzip') },
  { start: /^MATLAB 7\.3 MAT-file/, name: 'a MATLAB 7.3 file', advice: hdf5('v[()].T.squeeze()') },
  { start: /^MATLAB 5\.0 MAT-file/, name: 'a MATLAB file', advice: arrays('scipy.io', "k: v.toarray() if hasattr(v, 'toarray') else v for k, v in scipy.io.loadmat(f, squeeze_me=True).items() if k[0] != '_'") },
  { start: /^([^]{512})?\x89HDF\r\n/, name: 'an HDF5 file', advice: hdf5('v[()]') },
  { start: /^CDF[\x01\x02]/, name: 'a NetCDF file', advice: arrays('scipy.io', 'k: v.data for k, v in scipy.io.netcdf_file(f, mmap=False).variables.items()') },
  { start: /^\x80\x02\x8a\x0al\xfc\x9cF/, name: 'a PyTorch file', advice: torch },
  { start: /^\x80[\x02-\x05].*joblib\.numpy_pickle/s, name: 'a joblib file', advice: joblib, unpacks: true },
  { start: /^x[\x01\x5e\x9c\xda][^]{0,200}[\0-\x08]/, name: 'packed with zlib, as joblib files are', advice: joblib },
  { start: /^\x80[\x02-\x05][^]{0,16}networkx\.classes/, name: "a Python pickle of networkx's graph", advice: python('pickle, networkx as nx', "nx.write_edgelist(pickle.load(open(f, 'rb')), f + '.csv', delimiter=',', data=['weight'])", 'If you trust it to run code, convert it') },
  { start: /^(\x80[\x02-\x05]|\([dl]p[01]\n|\(?c(copy_reg|numpy[\w.]*)\n_recon)/, name: 'a Python pickle', advice: pickled('pickle', "pickle.load(open(f, 'rb'), encoding='latin1')") },
  { start: /^[^]{4}\0{4}\{"/, name: 'a safetensors file', advice: arrays('safetensors.numpy as st', '**st.load_file(f)') },
  { start: /^(ARROW1\0|FEA1[^]{0,64}\0)/, name: 'an Arrow or Feather file', advice: pandas('read_feather') },
  { start: /^\xff{4}[^]{3}\0/, name: 'an Arrow stream', advice: python('pyarrow as pa, pyarrow.parquet as pq', "pq.write_table(pa.ipc.open_stream(f).read_all(), f + '.parquet')") },
  { start: /^ORC[^]{0,16}[\0-\x08]/, name: 'an ORC file', advice: pandas('read_orc') },
  { start: /^SQLite format 3\0/, name: 'an SQLite database', advice: (file) => `Convert one of its tables with: sqlite3 -header -csv ${file()} 'select * from TABLE_NAME' > ${file('.csv')}` },
  { start: /^RD[XA][23]\n[XA]\n/, name: "R's .RData", advice: r('get(load(f)[1])'), unpacks: true },
  { start: /^X\n\0\0\0[\x02\x03]/, name: "R's .rds", advice: r('readRDS(f)'), unpacks: true },
  { start: /^(<stata_dta>|[\x69-\x73][\x01\x02]\x01\0)/, name: 'a Stata file', advice: pandas('read_stata') },
  { start: /^\$FL[23]@\(#\)/, name: 'an SPSS file', advice: pandas('read_spss') },
  { start: /^\0{12}\xc2\xea\x81\x60/, name: 'a SAS file', advice: python('pandas as pd', "pd.read_sas(f, format='sas7bdat', encoding='infer').to_csv(f + '.csv', index=False)") },
  { start: /^HEADER RECORD\*{7}LIB/, name: 'a SAS transport file', advice: python('pyreadstat', "pyreadstat.read_xport(f)[0].to_csv(f + '.csv', index=False)") },
  { start: /^\x89PNG/, name: 'a PNG image', advice: image },
  { start: /^\xff\xd8\xff/, name: 'a JPEG image', advice: image },
  { start: /^GIF8[79]a[^]{0,8}[\0-\x08]/, name: 'a GIF image', advice: image },
  { start: /^(II\*\0|MM\0\*)/, name: 'a TIFF image', advice: image },
  { start: /^BM[^]{4}\0{4}/, name: 'a BMP image', advice: image },
  { start: /^RIFF[^]{4}WEBP/, name: 'a WebP image', advice: image },
  { start: /^%PDF-\d\.\d[\r\n]/, name: 'a PDF document', advice: (file) => `Take its table from the text that this writes: pdftotext -layout ${file()} ${file('.txt')}` },
  { start: /^version https:\/\/git-lfs/, name: 'a Git LFS pointer, not the data', advice: () => 'Fetch the data with: git lfs pull' },
  { start: /^(\xff\xfe\0\0|\0\0\xfe\xff)/, name: 'UTF-32 text', advice: recode('UTF-32') },
  { start: /^(\xff\xfe|\xfe\xff)/, name: 'UTF-16 text', advice: recode('UTF-16') },
];

function signatureOf(bytes: Uint8Array): Signature | undefined {
  const text = Buffer.from(bytes.subarray(0, SIGNATURE_BYTES)).toString('latin1');
  return SIGNATURES.find(({ start }) => start.test(text));
}

export const binaryFormatOf = (start: Uint8Array) => signatureOf(start)?.format;

export function shellWord(name: string): string {
  // A program would take a leading dash for an option.
  const path = name.startsWith('-') ? `./${name}` : name;
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

const named =
  (shown: string): Named =>
  (ending = '') =>
    shellWord((shown === 'standard input' ? 'FILE' : shown) + ending);

/** Only the names of its arrays tell it from any other .npz archive. */
export function sparseArchive(shown: string): InputError {
  const advice = python(
    'numpy as np, scipy.sparse as sp',
    "np.save(f + '.npy', sp.load_npz(f).toarray())",
  );
  return new InputError(
    `cannot read ${shown}: it is a sparse matrix of SciPy's. ${advice(named(shown))}`,
  );
}

/**
 * Refuses a file that starts as a known format does, unless the reader `takes` that format.
 * With `packing`, `start` is of what the file holds.
 */
export function checkStart(
  start: Uint8Array,
  shown: string,
  takes: readonly BinaryFormat[] = [],
  packing?: Packing,
): void {
  const found = signatureOf(start);
  if (!found || (found.format && takes.includes(found.format))) return;
  const file = named(shown);
  const what = `cannot read ${shown}: it is ${found.name}`;
  if (!packing || found.unpacks) throw new InputError(`${what}. ${found.advice(file)}`);
  throw new InputError(
    `${what}, inside ${packing}. First unpack it with: ${unpacking(packing, file)}`,
  );
}
