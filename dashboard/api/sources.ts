/** Sending an experiment's text with its files. */
import type { ExperimentSummary, SubmittedSource, ValidationReport } from '../../core/status.js';
import { call, experimentPath } from './client.js';

export type Upload = SubmittedSource['files'][number];
export type Engine = ExperimentSummary['engine'];

export const blobOf = ({ base64 }: Upload) =>
  new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);

export function uploadOf(file: File): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, base64: String(reader.result).replace(/^.*,/, '') });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

function bodyOf({ text, files }: SubmittedSource): string | FormData {
  if (files.length === 0) return text;
  const form = new FormData();
  // As a plain field, its line ends would be changed.
  form.append('experiment', new Blob([text]));
  for (const file of files) form.append('file', blobOf(file), file.name);
  return form;
}

export const submit = (source: SubmittedSource, engine: Engine) =>
  call<ExperimentSummary>(`experiments?simulate=${engine === 'simulator'}`, {
    method: 'POST',
    body: bodyOf(source),
  });

/** For either engine: the page itself says if it has too many agents for real nodes. */
export const validate = (source: SubmittedSource, signal: AbortSignal) =>
  call<ValidationReport>('validate?simulate=true', {
    method: 'POST',
    body: bodyOf(source),
    signal,
  });

export const sourceOf = (id: string, signal?: AbortSignal) =>
  call<SubmittedSource>(experimentPath(id, 'source'), { signal });
