import { EventEmitter } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/experiment/limits.js';
import {
  decodeFromNode,
  MAX_CONTROL_FRAME_BYTES,
  REFUSED,
  WrongVersion,
  type wire,
} from '../../proto/codec.js';
import { Liveness } from '../../runtime/liveness.js';
import type { Log } from '../../runtime/log.js';
import { Member } from './member.js';

/** A connection is dropped after this long without a sign of life, or without registering. */
const SILENCE_MS = 10_000;
const MOST_NODES = 2 * LIMITS.nodes;
const PROTOCOL_ERROR = 1002;

interface Events {
  joined: [Member];
  left: [Member];
  /** A listener that throws has the connection closed. */
  message: [Member, wire.FromNode];
}

function whyRefused({ name, address }: wire.Registration, nodes: number): string | undefined {
  if (name.length === 0 || name.length > 200) return 'a name has 1 to 200 characters';
  if (address.length > 300 || !/^wss?:/.test(address) || !URL.canParse(address))
    return 'its address is not a URL';
  return nodes >= MOST_NODES ? `it has ${MOST_NODES} nodes, which is its limit` : undefined;
}

/** The nodes that are connected, each once. */
export class Registry extends EventEmitter<Events> {
  readonly members = new Map<string, Member>();
  /** Heartbeat threads, by their node's instance. */
  private readonly pulses = new Map<string, Liveness>();
  private readonly sockets = new WebSocketServer({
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
    let member: Member | undefined;
    let greeted = false;
    const mute = setTimeout(() => socket.terminate(), SILENCE_MS).unref();
    const liveness = new Liveness(socket, stream, (silentMs) => {
      if ((member?.absentMs ?? silentMs) >= SILENCE_MS) socket.terminate();
    });
    const expel = (code: number, reason: string) => {
      this.log.warn(
        { node: member?.name, from: stream.remoteAddress, reason },
        'closed a connection',
      );
      // A close frame's reason holds 123 bytes.
      socket.close(code, reason.replace(/[^ -~]/g, '?').slice(0, 123));
      setTimeout(() => socket.terminate(), 500).unref();
    };
    const greet = async ({ registration, pulse }: wire.FromNode) => {
      if (pulse) return this.keepPulse(pulse.instance!, socket, liveness);
      if (!registration) return expel(PROTOCOL_ERROR, 'the first message must be a registration');
      const candidate = new Member(registration as wire.Registration, socket, liveness, () =>
        this.pulses.get(registration.instance!),
      );
      const refusal =
        whyRefused(candidate.registration, this.members.size) ?? (await this.makeRoom(candidate));
      if (refusal) return expel(REFUSED, refusal);
      if (socket.readyState === socket.OPEN) this.admit((member = candidate));
      return undefined;
    };
    socket.on('error', (error) => expel(PROTOCOL_ERROR, error.message));
    socket.on('close', () => clearTimeout(mute));
    socket.on('message', (frame) => {
      if (socket.readyState !== socket.OPEN) return;
      try {
        const message = decodeFromNode(frame as Buffer);
        if (member) member.heard = true;
        if (!greeted) void greet(message).catch((error) => expel(PROTOCOL_ERROR, messageOf(error)));
        else if (member && message.reply) member.replied(message.reply as wire.Reply);
        else if (member) this.emit('message', member, message);
        greeted = true;
        clearTimeout(mute);
      } catch (error) {
        expel(error instanceof WrongVersion ? REFUSED : PROTOCOL_ERROR, messageOf(error));
      }
    });
  }

  private keepPulse(instance: string, socket: WebSocket, liveness: Liveness): void {
    this.pulses.set(instance, liveness);
    socket.once(
      'close',
      () => this.pulses.get(instance) === liveness && this.pulses.delete(instance),
    );
  }

  /** Drops an older connection under the same name, unless it is another node that still answers. */
  private async makeRoom({ name, registration }: Member): Promise<string | undefined> {
    for (let old; (old = this.members.get(name));) {
      if (old.registration.instance !== registration.instance && (await old.answersPing())) {
        return 'another node has this name, and still answers. Give each its own --name';
      }
      this.remove(old);
    }
    return undefined;
  }

  private admit(member: Member): void {
    const rival = this.members.get(member.name);
    if (rival) this.remove(rival);
    this.members.set(member.name, member);
    member.socket.once('close', () => this.remove(member));
    member.send({ welcome: {} });
    this.log.info(
      { node: member.name, address: member.registration.address, nodes: this.members.size },
      'node joined',
    );
    this.emit('joined', member);
  }

  private remove(member: Member): void {
    member.socket.terminate();
    if (this.members.get(member.name) !== member) return;
    this.members.delete(member.name);
    this.log.info({ node: member.name, nodes: this.members.size }, 'node left');
    this.emit('left', member);
  }

  close(): void {
    this.removeAllListeners();
    for (const socket of this.sockets.clients) socket.terminate();
    this.sockets.close();
  }
}
