/** Cuts one object out of a JSON file an entry at a time, so that the file is never in memory whole. */

const [QUOTE, BACKSLASH, COMMA, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] =
  Buffer.from('"\\,{}[]');
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];
const SPACE = 32;

/** Finds the entries of the object that a file's outermost object has under `key`. */
export class EntryCutter {
  /** `outside` before the outermost object, and `other` if anything else stands beside it. */
  state: 'outside' | 'inside' | 'closed' | 'other' = 'outside';
  private depth = 0;
  private inString = false;
  private escaped = false;
  /** The start of the last string of the outermost object. */
  private lastKey = '';
  /** The pieces of the entry that has not ended yet. */
  private entry?: Uint8Array[];

  constructor(private readonly key: string) {}

  private passString(byte: number): void {
    if (this.escaped) this.escaped = false;
    else if (byte === BACKSLASH) this.escaped = true;
    else if (byte === QUOTE) this.inString = false;
    if (this.inString && this.depth === 1 && this.lastKey.length <= this.key.length)
      this.lastKey += String.fromCharCode(byte);
  }

  private passOutside(byte: number): void {
    const first = this.state === 'outside';
    if (byte <= SPACE || (first && BYTE_ORDER_MARK.includes(byte))) return;
    this.state = first && byte === OPEN_OBJECT ? 'inside' : 'other';
    if (this.state === 'inside') this.depth = 1;
  }

  /** The entries that end in these bytes, each as `"name": value`. Their own syntax is not checked. */
  push(bytes: Uint8Array): Buffer[] {
    const entries: Buffer[] = [];
    let start = 0;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (this.inString) this.passString(byte);
      else if (this.depth === 0) this.passOutside(byte);
      else if (byte === QUOTE) {
        this.inString = true;
        if (this.depth === 1) this.lastKey = '';
      } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        if (++this.depth !== 2 || byte !== OPEN_OBJECT || this.lastKey !== this.key) continue;
        this.entry = [];
        start = at + 1;
      } else if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        if (this.depth === 2 && this.entry) {
          entries.push(Buffer.concat([...this.entry, bytes.subarray(start, at)]));
          this.entry = byte === COMMA ? [] : undefined;
          start = at + 1;
        }
        if (byte !== COMMA && --this.depth === 0) this.state = 'closed';
      }
    }
    this.entry?.push(bytes.subarray(start));
    return entries;
  }
}
