import { AsynchronousAgent } from '../asynchrony/agent.js';
import { Agent, type AgentOptions } from './agent.js';
import type { LiveAgent } from './protocol.js';

/** Gives an agent that runs by the clock or in rounds, as its settings say. */
export const agentOf = (options: AgentOptions): LiveAgent =>
  options.settings.times ? new AsynchronousAgent(options) : new Agent(options);
