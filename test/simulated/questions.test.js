import { expect, onTestFinished, test, vi } from 'vitest';
import { ClusterBackend } from '../../dist/backends/cluster/backend.js';
import { Disconnected } from '../../dist/backends/cluster/node-session.js';
import { unstored } from '../../dist/backends/cluster/progress-store.js';
import { Registry } from '../../dist/backends/cluster/registry.js';
import { holdoutScore } from '../../dist/runner/evaluate.js';
import { silent } from '../../dist/system/log.js';

test('a setup is sent once on a connection, and again on the next', async () => {
  const registry = new Registry(silent);
  const sent = [];
  const connect = () => {
    const request = vi.fn(async ({ question }) => {
      sent.push(question.setupJson && JSON.parse(question.setupJson).id);
      return { answer: { json: 'null', vectors: [] } };
    });
    registry.sessions.set('0', { request });
    return request;
  };
  const plan = { experiment: { network: { stallTimeoutMs: 60_000 } }, runPlans: [] };
  const backend = new ClusterBackend('e', plan, registry, unstored(['0']), new AbortController());
  onTestFinished(() => backend.pool.close(false));
  vi.spyOn(backend, 'checkPlugins').mockReturnValue();
  const [a, b] = ['a', 'b'].map((id) => ({ id, agents: ['0'] }));

  const request = connect();
  for (const setup of [a, a, b, a]) await backend.ask(setup, { kind: 'work' });
  request.mockImplementationOnce(async () => {
    connect();
    throw new Disconnected();
  });
  for (const setup of [a, a]) await backend.ask(setup, { kind: 'work' });
  expect(sent).toEqual(['a', undefined, 'b', 'a', 'a', undefined]);
});

test('the last models are scored again only if they are not the ones just scored', async () => {
  const setup = { agents: ['0'], table: {} };
  const prepared = { setup, dimension: 1, summaries: [{ heldOut: 4 }] };
  const ask = vi.fn(async () => [{ vectors: [Float64Array.of(36)] }]);
  const twoTrials = { models: Float64Array.of(1, 2), rows: 4, scores: Float64Array.of(5, 7) };
  const score = (w) =>
    holdoutScore(prepared, [{ iterate: Float64Array.of(w) }], { ask }, twoTrials);
  expect([await score(1), ask.mock.calls.length]).toEqual([{ rows: 4, rmse: 5 }, 0]);
  expect([await score(2), ask.mock.calls.length]).toEqual([{ rows: 4, rmse: 3 }, 1]);
});
