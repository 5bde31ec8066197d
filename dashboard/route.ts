/** Addresses live in the fragment, so the orchestrator serves one page for all of them. */
import { useEffect, useState } from 'preact/hooks';
import { takeTokenFromAddress } from './api/token.js';

export const addressOf = {
  history: '#/',
  nodes: '#/nodes',
  start: '#/new',
  blank: '#/new?blank',
  example: (example: string) => `#/new?${new URLSearchParams({ example })}`,
  copy: (from: string) => `#/new?${new URLSearchParams({ from })}`,
  experiment: (id: string) => `#/experiments/${id}`,
  compare: (ids: string[]) => `#/compare/${ids.join(',')}`,
};

export function go(address: string): void {
  location.hash = address;
}

function currentRoute() {
  const token = takeTokenFromAddress();
  const [path, query] = location.hash.replace(/^#\/?/, '').split('?');
  const [page, parameter = ''] = path.split('/');
  return { page, parameter, query: new URLSearchParams(query), token };
}

export type PageRoute = ReturnType<typeof currentRoute>;

export function useRoute(): PageRoute {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}
