/** The graph, position and delay files that go with an experiment. */
import { LIMITS } from '../../core/limits.js';
import { shorten } from '../../report/format.js';
import { useAction } from '../api/hooks.js';
import { uploadOf, type Upload } from '../api/sources.js';
import { Notice } from '../parts/states.js';

interface Props {
  files: Upload[];
  onChange: (files: Upload[]) => void;
}

export function Uploads({ files, onChange }: Props) {
  const { act, error } = useAction();
  const add = async (input: HTMLInputElement) => {
    const chosen = [...input.files!];
    // So that the same file can be chosen again, once it is mended.
    input.value = '';
    const large = chosen.find(({ size }) => size > LIMITS.bodyBytes);
    const limit = `${LIMITS.bodyBytes / 2 ** 20} MiB`;
    if (large) throw new Error(`${large.name} is over the limit of ${limit}. Pack it with gzip.`);
    const kept = files.filter(({ name }) => !chosen.some((it) => it.name === name));
    onChange([...kept, ...(await Promise.all(chosen.map(uploadOf)))]);
  };
  return (
    <>
      <label class="button upload aside" title="A graph, position or delay file">
        Add a file
        <input
          type="file"
          multiple
          onChange={({ currentTarget }) => act(() => add(currentTarget))}
        />
      </label>
      {files.map((file) => (
        <button
          key={file.name}
          aria-label={`Remove ${file.name}`}
          onClick={() => onChange(files.filter((it) => it !== file))}
        >
          {shorten(file.name, 24)} ✕
        </button>
      ))}
      <Notice tone="bad">{error}</Notice>
    </>
  );
}
