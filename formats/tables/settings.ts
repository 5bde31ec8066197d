import type { FileSettings } from '../../core/data/file-settings.js';
import type { FileData, TableData } from '../../core/data/table-schema.js';

/** All that says how one file is read. */
export interface ReadSettings
  extends
    FileSettings,
    Partial<Pick<FileData, 'features' | 'missingValues' | 'split' | 'test' | 'files'>> {
  /** What the experiment calls the first feature of a LIBSVM file, whatever this one's `firstIndex` is. */
  firstName?: number;
}

/** A file's own settings overrule those for all files. */
export const settingsFor = <Data extends TableData>(data: Data, path: string) => ({
  ...data,
  ...data.files?.[path],
  firstName: data.firstIndex,
});
