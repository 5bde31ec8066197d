/** NumPy's archive of named arrays. */
import { InputError } from '../../core/errors.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { listed, suggestion } from '../../core/text.js';
import { sparseArchive } from '../sniff/signatures.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import { quoted } from '../tables/names.js';
import { checkFile, storedAs } from '../text.js';
import { ArrayReader } from './array-reader.js';

export interface Archive {
  shown: string;
  /** As `np.load` gives them, without `.npy`. */
  names: string[];
  /** `field` is the setting that named it. */
  array(name: string, field?: string): Promise<ArrayReader>;
}

/** Undefined for a file of any other kind. */
export async function openArchive(
  path: string,
  shown: string,
  maybeYield: MaybeYield,
): Promise<Archive | undefined> {
  await checkFile(path, shown, TABLE_LIMITS.fileBytes);
  if ((await storedAs(path, shown)).format !== 'npz') return undefined;
  const { bytesOfMember, membersOf } = await import('./zip.js');
  const arrays = (await membersOf(path, shown)).filter(({ fileName }) => fileName.endsWith('.npy'));
  const members = new Map(arrays.map((member) => [member.fileName.slice(0, -4), member]));
  if (['format', 'shape', 'data'].every((name) => members.has(name))) throw sparseArchive(shown);
  const names = [...members.keys()];
  return {
    shown,
    names,
    async array(name, field) {
      const member = members.get(name);
      if (!member)
        throw new InputError(
          `${shown} has no array ${quoted(name)}. It has ${listed(names.map(quoted), 20)}.${suggestion(name, names.slice(0, 100))}`,
          field,
        );
      const within = `${quoted(name)} of ${shown}`;
      const pieces = () => bytesOfMember(path, shown, member);
      const array = await ArrayReader.from(pieces, within, maybeYield);
      if (!array) throw new InputError(`${within} is damaged: it is no .npy array`);
      return array;
    },
  };
}
