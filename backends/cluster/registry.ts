import { EventEmitter } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import {
  decodeFromNode,
  MAX_CONTROL_FRAME_BYTES,
  REFUSED,
  WrongVersion,
  type wire,
} from '../../proto/codec.js';
import { Liveness, SOCKET_OPTIONS } from '../../system/liveness.js';
import type { Log } from '../../system/log.js';
import { NodeSession } from './node-session.js';

/** A connection is dropped after this long without a sign of life, or without registering. */
const SILENCE_MS = 10_000;
const MOST_NODES = 2 * LIMITS.nodes;
const PROTOCOL_ERROR = 1002;

interface Events {
  joined: [NodeSession];
  left: [NodeSession];
  /** A listener that throws has the connection closed. */
  message: [NodeSession, wire.FromNode];
}

function whyRefused({ name, address }: wire.Registration, nodes: number): string | undefined {
  if (name.length === 0 || name.length > 200) return 'a name has 1 to 200 characters';
  if (address.length > 300 || !/^wss?:/.test(address) || !URL.canParse(address))
    return 'its address is not a URL';
  return nodes >= MOST_NODES ? `it has ${MOST_NODES} nodes, which is its limit` : undefined;
}

/** The nodes that are connected, each once. */
export class Registry extends EventEmitter<Events> {
  readonly sessions = new Map<string, NodeSession>();
  /** Heartbeat threads, by their node's instance. */
  private readonly heartbeats = new Map<string, Liveness>();
  private readonly sockets = new WebSocketServer({
    ...SOCKET_OPTIONS,
    noServer: true,
    maxPayload: MAX_CONTROL_FRAME_BYTES,
  });

  constructor(private readonly log: Log) {
    super();
  }

  /** For a request that has been let in. */
  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    this.sockets.handleUpgrade(request, stream, head, (socket) =>
      this.serve(socket, stream as Socket),
    );
  }

  private serve(socket: WebSocket, stream: Socket): void {
    let session: NodeSession | undefined;
    let greeted = false;
    const mute = setTimeout(() => socket.terminate(), SILENCE_MS).unref();
    const liveness = new Liveness(socket, stream, (silentMs) => {
      if ((session?.absentMs ?? silentMs) >= SILENCE_MS) socket.terminate();
    });
    const expel = (code: number, reason: string) => {
      this.log.warn(
        { node: session?.name, from: stream.remoteAddress, reason },
        'closed a connection',
      );
      // A close frame's reason holds 123 bytes.
      socket.close(code, reason.replace(/[^ -~]/g, '?').slice(0, 123));
      setTimeout(() => socket.terminate(), 500).unref();
    };
    const greet = async ({ registration, heartbeat }: wire.FromNode) => {
      if (heartbeat) return this.keepHeartbeat(heartbeat.instance!, socket, liveness);
      if (!registration) return expel(PROTOCOL_ERROR, 'the first message must be a registration');
      const candidate = new NodeSession(registration as wire.Registration, socket, liveness, () =>
        this.heartbeats.get(registration.instance!),
      );
      const refusal =
        whyRefused(candidate.registration, this.sessions.size) ?? (await this.makeRoom(candidate));
      if (refusal) return expel(REFUSED, refusal);
      if (socket.readyState === socket.OPEN) this.admit((session = candidate));
      return undefined;
    };
    socket.on('error', (error) => expel(PROTOCOL_ERROR, error.message));
    socket.on('close', () => clearTimeout(mute));
    socket.on('message', (frame) => {
      if (socket.readyState !== socket.OPEN) return;
      try {
        const message = decodeFromNode(frame as Buffer);
        if (session) session.heard = true;
        if (!greeted) void greet(message).catch((error) => expel(PROTOCOL_ERROR, messageOf(error)));
        else if (session && message.reply) session.replied(message.reply as wire.Reply);
        else if (session) this.emit('message', session, message);
        greeted = true;
        clearTimeout(mute);
      } catch (error) {
        expel(error instanceof WrongVersion ? REFUSED : PROTOCOL_ERROR, messageOf(error));
      }
    });
  }

  private keepHeartbeat(instance: string, socket: WebSocket, liveness: Liveness): void {
    this.heartbeats.set(instance, liveness);
    socket.once(
      'close',
      () => this.heartbeats.get(instance) === liveness && this.heartbeats.delete(instance),
    );
  }

  /** Drops an older connection under the same name, unless it is another node that still answers. */
  private async makeRoom({ name, registration }: NodeSession): Promise<string | undefined> {
    for (let old; (old = this.sessions.get(name));) {
      if (old.registration.instance !== registration.instance && (await old.answersPing())) {
        return 'another node has this name, and still answers. Give each its own --name';
      }
      this.remove(old);
    }
    return undefined;
  }

  private admit(session: NodeSession): void {
    const rival = this.sessions.get(session.name);
    if (rival) this.remove(rival);
    this.sessions.set(session.name, session);
    session.socket.once('close', () => this.remove(session));
    session.send({ welcome: {} });
    this.log.info(
      { node: session.name, address: session.registration.address, nodes: this.sessions.size },
      'node joined',
    );
    this.emit('joined', session);
  }

  private remove(session: NodeSession): void {
    session.socket.terminate();
    if (this.sessions.get(session.name) !== session) return;
    this.sessions.delete(session.name);
    this.log.info({ node: session.name, nodes: this.sessions.size }, 'node left');
    this.emit('left', session);
  }

  close(): void {
    this.removeAllListeners();
    for (const socket of this.sockets.clients) socket.terminate();
    this.sockets.close();
  }
}
