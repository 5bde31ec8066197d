/** What `peergrad run` tells each node process that it starts, over the process's own channel. */
export interface ChildOptions {
  orchestrator: string;
  name: string;
  token: string;
  plugins: readonly string[];
  /** The only files that it may read. */
  files: Record<string, string>;
  stateDir?: string;
}
