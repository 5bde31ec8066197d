import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import { messageOf } from '../core/errors.js';
import { useOverview, type Overview } from './api/overview.js';
import { useLinkToken } from './api/sign-in.js';
import { storedToken } from './api/token.js';
import { ComparePage } from './pages/compare.js';
import { ExperimentPage } from './pages/experiment.js';
import { HistoryPage } from './pages/history.js';
import { NodesPage } from './pages/nodes.js';
import { SignInPage } from './pages/sign-in.js';
import { StartPage } from './pages/start.js';
import { Masthead } from './parts/masthead.js';
import { Blank, Loading, NotFound, Notice } from './parts/states.js';
import { useRoute, type PageRoute } from './route.js';

function Page({ route, overview }: { route: PageRoute; overview: Overview }) {
  const [fault] = useErrorBoundary();
  const { page, parameter, query } = route;
  if (fault) {
    return (
      <Blank title="This page cannot be drawn">
        <p>{messageOf(fault)}</p>
        <p>Reload to try again. Experiments go on without the page.</p>
      </Blank>
    );
  }
  if (page === '') return <HistoryPage overview={overview} />;
  if (page === 'new') return <StartPage overview={overview} query={query} />;
  if (page === 'nodes') return <NodesPage overview={overview} />;
  if (page === 'experiments' && parameter)
    return <ExperimentPage overview={overview} id={parameter} />;
  if (page === 'compare' && parameter) return <ComparePage overview={overview} list={parameter} />;
  return <NotFound title="There is no such page" />;
}

export function App() {
  const route = useRoute();
  const link = useLinkToken(route.token);
  const { overview, error, refresh } = useOverview(storedToken());
  const locked = error?.status === 401;
  const place = `${route.page}/${route.parameter}`;
  const main = useRef<HTMLElement>(null);
  // As after a page load, the keyboard goes on from the top of what is new.
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  return (
    <>
      <Masthead page={route.page} overview={locked ? undefined : overview} />
      <main ref={main} tabIndex={-1}>
        {error && !locked && (
          <Notice tone="bad">
            <b>Disconnected.</b>{' '}
            {error.status ? error.message : 'The orchestrator does not answer.'} Check that{' '}
            <code>peergrad orchestrator</code> or <code>docker compose up</code> is running. This
            page reconnects by itself{overview && ', and shows what it last knew'}.
          </Notice>
        )}
        {link === 'refused' && !locked && overview && (
          <Notice tone="warn">
            That link has an old token. You are still signed in with yours.
          </Notice>
        )}
        {locked && link !== 'checking' ? (
          <SignInPage refused={link === 'refused' || Boolean(storedToken())} onToken={refresh} />
        ) : overview && !locked ? (
          <Page key={place} route={route} overview={overview} />
        ) : (
          (!error || locked) && <Loading>Connecting to the orchestrator…</Loading>
        )}
      </main>
    </>
  );
}
