import { useState } from 'preact/hooks';
import { call, type ApiError } from '../api/client.js';
import { useAction } from '../api/hooks.js';
import { keepToken, storedToken } from '../api/token.js';
import { Blank, Notice } from '../parts/states.js';

const REFUSED =
  'The orchestrator refused that token. Use the one that you gave it, or else the one that it printed last.';

export function SignInPage({ onToken }: { onToken: () => void }) {
  const [token, setToken] = useState('');
  const [refusedAtFirst, setRefusedAtFirst] = useState(Boolean(storedToken()));
  const { act, error } = useAction();
  const submit = (event: Event) => {
    event.preventDefault();
    keepToken(token);
    setRefusedAtFirst(false);
    act(() =>
      call('nodes').then(onToken, (failure: ApiError) => {
        throw failure.status === 401 ? new Error(REFUSED) : failure;
      }),
    );
  };
  return (
    <Blank title="Sign in">
      <p>
        Open the link that the orchestrator printed when it started, or paste its token here. Under
        Compose, this shows the token:
      </p>
      <pre>docker compose exec orchestrator cat /token/token</pre>
      <form class="row" onSubmit={submit}>
        <label class="grow">
          Token
          <input
            type="password"
            required
            autocomplete="off"
            value={token}
            onInput={({ currentTarget }) => setToken(currentTarget.value)}
          />
        </label>
        <button class="primary">Sign in</button>
      </form>
      <Notice tone="bad">{error ?? (refusedAtFirst && REFUSED)}</Notice>
    </Blank>
  );
}
