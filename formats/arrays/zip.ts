/** The members of a zip archive, each read in pieces and checked against its sum. */
import { crc32 } from 'node:zlib';
import { openPromise, type Entry } from 'yauzl';
import { InputError } from '../../core/errors.js';
import { quoted } from '../tables/names.js';

const damaged = (shown: string) =>
  new InputError(`cannot read ${shown}: its zip data is damaged or cut short`);

export async function membersOf(path: string, shown: string): Promise<Entry[]> {
  try {
    const archive = await openPromise(path);
    const members = [];
    for await (const entry of archive.eachEntry()) {
      // No sum covers a name, so its two copies are compared.
      const { fileName } = await archive.readLocalFileHeaderPromise(entry);
      if (!fileName.equals(entry.fileNameRaw)) throw damaged(shown);
      members.push(entry);
    }
    return members;
  } catch {
    throw damaged(shown);
  }
}

/** No more comes out than the directory announces. The sum is checked after the last piece. */
export async function* bytesOfMember(
  path: string,
  shown: string,
  member: Entry,
): AsyncGenerator<Uint8Array> {
  if (!member.canDecodeFileData())
    throw new InputError(
      `cannot read ${shown}: ${quoted(member.fileName)} is encrypted, or packed as NumPy does not. Save it with np.savez_compressed`,
    );
  let archive;
  try {
    archive = await openPromise(path);
    let checksum = 0;
    for await (const piece of await archive.openReadStreamPromise(member)) {
      checksum = crc32(piece, checksum);
      yield piece;
    }
    if (checksum !== member.crc32) throw damaged(shown);
  } catch {
    throw damaged(shown);
  } finally {
    archive?.close();
  }
}
