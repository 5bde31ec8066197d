import { fault, quoted } from './listing.js';

export interface Token {
  /** `id` for a name, a number or quoted text; otherwise the keyword in small letters, or the symbol. */
  kind: string;
  text: string;
  at: number;
}

const BLANK = /\s+|\/\/.*|#.*/y;
const WORD = /[a-z_\u0080-\uffff][\w\u0080-\uffff]*|-?(\.\d+|\d+(\.\d*)?)(?![\w.\u0080-\uffff])/iy;
const SYMBOL = /--|->|[{}[\];,=:+]/y;
const KEYWORD = /^(strict|graph|digraph|subgraph|node|edge)$/i;

/** The words and symbols of Graphviz's language, one ahead. */
export class DotTokens {
  next: Token;
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly shown: string,
  ) {
    this.next = this.read();
  }

  refusal(detail: string, at = this.next.at) {
    return fault(
      this.shown,
      this.text.slice(0, at).split('\n').length,
      `cannot be read as DOT: ${detail}`,
    );
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  private skipBlank(): void {
    for (;;) {
      if (this.match(BLANK)) continue;
      if (!this.text.startsWith('/*', this.at)) return;
      const end = this.text.indexOf('*/', this.at + 2);
      if (end < 0) throw this.refusal('this comment is never closed.', this.at);
      this.at = end + 2;
    }
  }

  /** What stands between quotes, or between the outer brackets of <…>. */
  private enclosed(): string {
    const { text, at } = this;
    const html = text[at] === '<';
    for (let i = at + 1, depth = 1; i < text.length; i++) {
      if (html) depth += text[i] === '<' ? 1 : text[i] === '>' ? -1 : 0;
      else if (text[i] === '\\') i++;
      else if (text[i] === '"') depth = 0;
      if (depth > 0) continue;
      this.at = i + 1;
      const inner = text.slice(at + 1, i);
      return html
        ? inner
        : inner.replace(/\\([^])/g, (both, next) =>
            next === '"' ? next : next === '\n' ? '' : both,
          );
    }
    throw this.refusal(`this ${text[at]} is never closed.`, at);
  }

  private read(): Token {
    this.skipBlank();
    const { text, at } = this;
    if (at >= text.length) return { kind: 'end', text: '', at };
    if (text[at] === '"' || text[at] === '<') return { kind: 'id', text: this.enclosed(), at };
    const word = this.match(WORD);
    if (word) return { kind: KEYWORD.test(word) ? word.toLowerCase() : 'id', text: word, at };
    const symbol = this.match(SYMBOL);
    if (symbol) return { kind: symbol, text: symbol, at };
    throw this.refusal(`${quoted(/^\S*/.exec(text.slice(at, at + 50))![0])} needs quotes.`, at);
  }

  /** The next token, if it is of one of these kinds. */
  accept(...kinds: string[]): Token | undefined {
    const token = this.next;
    if (!kinds.includes(token.kind)) return undefined;
    this.next = this.read();
    return token;
  }

  expect(...kinds: string[]): Token {
    const token = this.accept(...kinds);
    if (token) return token;
    const { kind, text } = this.next;
    throw this.refusal(kind === 'end' ? 'it ends too soon.' : `${quoted(text)} is out of place.`);
  }

  /** Quoted parts may be joined by +. */
  name(): string {
    let { text } = this.expect('id');
    while (this.accept('+')) text += this.expect('id').text;
    return text;
  }
}
