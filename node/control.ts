import { existsSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket, type ClientOptions } from 'ws';
import { InputError, messageOf } from '../core/errors.js';
import {
  decodeToNode,
  encodeFromNode,
  MAX_CONTROL_FRAME_BYTES,
  REFUSED,
  type wire,
} from '../proto/codec.js';
import { bearer } from '../system/http.js';
import { backOffMs, Liveness, SOCKET_OPTIONS } from '../system/liveness.js';
import { localKey, type Credentials } from '../system/local-key.js';
import type { Log } from '../system/log.js';
import { failureOf, routeTo, type Failure, type Trust } from '../system/route.js';
import type { Uplink } from './reporter.js';

const SILENCE_MS = 8000;
const ADVICE: Record<number, string> = {
  401: '. Give its token by --token or PEERGRAD_TOKEN',
  403: '. If it takes only TLS here, use https://',
};
const CONGESTED_BYTES = 8 * 1024 * 1024;

/** How to get in to the orchestrator. With no token, a node looks for the key of its user's own. */
export interface Access {
  /** Of the control WebSocket. */
  url: string;
  token?: string;
  /** It may come later than the node. */
  tokenFile?: string;
  trust: Trust;
}

async function credentialsOf({ url, token, tokenFile }: Access): Promise<Credentials> {
  if (token) return { token };
  if (!tokenFile) return localKey(url);
  return { token: existsSync(tokenFile) ? readFileSync(tokenFile, 'utf8').trim() : undefined };
}

export interface ControlOptions extends Access {
  log: Log;
  /** The first message. `localAddress` is this end of the connection. */
  hello(localAddress: string): Promise<wire.IFromNode>;
  handle(message: wire.ToNode, reply: (reply: wire.IReply) => void): void;
}

/** A connection to the orchestrator, tried again for as long as it takes. */
export class Control implements Uplink {
  /** Once welcomed. */
  private socket?: WebSocket;
  private everOpen = false;

  constructor(private readonly options: ControlOptions) {}

  get congested(): boolean {
    return !this.socket || this.socket.bufferedAmount > CONGESTED_BYTES;
  }

  send(message: wire.IFromNode): void {
    this.socket?.send(encodeFromNode(message));
  }

  /** Ends once `signal` is aborted. Throws if the orchestrator refuses this node. */
  async keepUp(signal: AbortSignal): Promise<void> {
    const { url, log, token, tokenFile } = this.options;
    let said = '';
    for (let failures = 0; !signal.aborted; failures++) {
      const credentials = await credentialsOf(this.options);
      if (signal.aborted) return;
      const { welcomed, reason, refused } = await this.session(credentials, signal);
      if (signal.aborted) return;
      // A token's file may yet be written, and the orchestrator may have just left a new key.
      if (
        refused &&
        (token || !tokenFile) &&
        (await credentialsOf(this.options)).token === credentials.token
      )
        throw new InputError(`cannot join the orchestrator: ${reason}.`);
      if (welcomed) failures = 0;
      if (welcomed || reason !== said)
        log.warn({ url, reason }, 'no connection to the orchestrator: trying again');
      said = reason;
      await sleep(backOffMs(failures, 1000), undefined, { signal }).catch(() => undefined);
    }
  }

  private session(
    { token, lookup }: Credentials,
    signal: AbortSignal,
  ): Promise<Failure & { welcomed: boolean }> {
    const { url, trust, hello, handle } = this.options;
    const route = routeTo(url, token, trust);
    return new Promise((resolve, reject) => {
      const socket = new WebSocket(route.url, {
        ...SOCKET_OPTIONS,
        ...route.tls,
        headers: bearer(token),
        lookup,
        maxPayload: MAX_CONTROL_FRAME_BYTES,
        handshakeTimeout: SILENCE_MS,
      } as ClientOptions);
      let failure: Failure | undefined;
      const drop = (reason: string, refused = false) => {
        failure ??= { reason, refused };
        socket.terminate();
      };
      const stop = () => drop('stopped');
      const greet = async (stream: Socket) => {
        this.everOpen = true;
        new Liveness(
          socket,
          stream,
          (silentMs) => silentMs >= SILENCE_MS && drop('it answered no ping'),
        );
        socket.send(encodeFromNode(await hello(stream.localAddress!)));
      };
      const refuse = (error: unknown) => {
        reject(error);
        stop();
      };
      signal.addEventListener('abort', stop);
      socket.on('error', (error) => {
        const { reason, refused } = failureOf(error, route);
        // A stranger who answers in the orchestrator's place must not be able to end a working node.
        drop(reason, refused && !this.everOpen);
      });
      socket.once('upgrade', (response) =>
        socket.once('open', () => greet(response.socket).catch(refuse)),
      );
      socket.once('unexpected-response', (_, { statusCode = 0 }) =>
        drop(`it answered ${statusCode}${ADVICE[statusCode] ?? ''}`, statusCode === 401),
      );
      socket.on('message', (frame) => {
        try {
          const message = decodeToNode(frame as Buffer);
          if (message.welcome) this.socket = socket;
          handle(message, (reply) => socket.send(encodeFromNode({ reply })));
        } catch (error) {
          drop(messageOf(error));
        }
      });
      socket.once('close', (code, text) => {
        signal.removeEventListener('abort', stop);
        const welcomed = this.socket === socket;
        this.socket = undefined;
        if (code === REFUSED)
          reject(new InputError(`the orchestrator refused this node: ${text}.`));
        resolve({ welcomed, reason: 'it closed the connection', refused: false, ...failure });
      });
    });
  }
}
