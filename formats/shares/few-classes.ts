/** Gives each agent rows of exactly n classes, in shares that are as equal as a bounded search can make them. */
import { InputError } from '../../core/errors.js';
import type { Random } from '../../core/random.js';
import { counted } from '../../core/text.js';
import { shuffle } from './shuffle.js';

/** The search ends after this many tries, or once it has resized this many pieces. Counting keeps all nodes alike. */
const MOST_TRIES = 500;
const MOST_WORK = 1_000_000;
/** Passes with no gain, in which a spare row can still wander to an agent that lacks one. */
const PATIENCE = 10;

/** The class of each piece. Of K agents, agent k has the pieces k, k + K, k + 2K and so on. */
type Pieces = number[];

const classCount = (count: number) => `${count} ${count === 1 ? 'class' : 'classes'}`;

function checkPossible(sizes: number[], each: number, agents: number): void {
  const refuse = (why: string) => {
    throw new InputError(why, 'data.split.classes');
  };
  if (each > sizes.length) refuse(`is ${each}, but the rows have only ${classCount(sizes.length)}`);
  const asked = `${counted(agents, 'agent')} with ${classCount(each)} each`;
  if (each * agents < sizes.length)
    refuse(
      `${asked} cannot hold all ${sizes.length} classes. ` +
        `Set it to ${Math.ceil(sizes.length / agents)} or more, or have more agents`,
    );
  const most = sizes.reduce((sum, size) => sum + Math.min(size, agents), 0);
  if (most < each * agents)
    refuse(
      `the classes have too few rows for ${asked}: the smallest has ${counted(Math.min(...sizes), 'row')}. ` +
        (each > 1 ? 'Lower it, or have fewer agents' : 'Have fewer agents'),
    );
}

/** Cuts the classes into `count` pieces, by always cutting once more the class whose pieces are largest. */
function cut(sizes: number[], count: number, agents: number): Pieces {
  const cuts = sizes.map(() => 1);
  for (let made = sizes.length; made < count; made++) {
    const piece = (c: number) => (cuts[c] < Math.min(sizes[c], agents) ? sizes[c] / cuts[c] : 0);
    cuts[cuts.reduce((largest, _, c) => (piece(c) > piece(largest) ? c : largest), 0)]++;
  }
  // A class has at most K pieces, and they lie in a row, so no agent has two of them.
  return cuts.flatMap((times, c) => new Array<number>(times).fill(c));
}

/** Whether the agent of piece `i` has the class. */
function holds(pieces: Pieces, agents: number, i: number, c: number): boolean {
  for (let j = i % agents; j < pieces.length; j += agents) if (pieces[j] === c) return true;
  return false;
}

/** Two agents exchange a class, unless one would then have it twice. */
function exchange(pieces: Pieces, agents: number, random: Random): void {
  const i = random.integer(pieces.length);
  const j = random.integer(pieces.length);
  if (holds(pieces, agents, i, pieces[j]) || holds(pieces, agents, j, pieces[i])) return;
  [pieces[i], pieces[j]] = [pieces[j], pieces[i]];
}

/** An agent takes another class for one of its own, if every class can still be dealt out. */
function replace(pieces: Pieces, sizes: number[], agents: number, random: Random): void {
  const i = random.integer(pieces.length);
  const c = random.integer(sizes.length);
  const cutsOf = (which: number) => pieces.filter((it) => it === which).length;
  if (cutsOf(pieces[i]) > 1 && cutsOf(c) < sizes[c] && !holds(pieces, agents, i, c)) pieces[i] = c;
}

/** The rows of each piece, at least one. Class after class is dealt anew, so as to level its agents' loads. */
function levelled(pieces: Pieces, sizes: number[], agents: number, random: Random) {
  const byClass = sizes.map((): number[] => []);
  pieces.forEach((c, i) => byClass[c].push(i));
  const rows = pieces.map(() => 0);
  const loads = new Array<number>(agents).fill(0);
  const resize = (i: number, size: number) => {
    loads[i % agents] += size - rows[i];
    rows[i] = size;
  };
  byClass.forEach((own, c) =>
    own.forEach((i, place) => resize(i, Math.floor((sizes[c] + place) / own.length))),
  );

  const isLevel = () => Math.max(...loads) - Math.min(...loads) <= 1;
  const sumOfSquares = () => loads.reduce((sum, load) => sum + load * load, 0);
  let work = pieces.length;
  for (let idle = 0; idle < PATIENCE && work < MOST_WORK && !isLevel(); work += pieces.length) {
    const before = sumOfSquares();
    for (const own of byClass) {
      let total = own.reduce((sum, i) => sum + loads[i % agents], 0);
      for (const i of own) resize(i, 1);
      const heaviestFirst = own.toSorted((i, j) => loads[j % agents] - loads[i % agents]);
      heaviestFirst.forEach((i, place) => {
        const left = own.length - place;
        const level = Math.floor((total + random.integer(left)) / left);
        resize(i, 1 + Math.max(0, level - loads[i % agents]));
        total -= loads[i % agents];
      });
    }
    idle = sumOfSquares() < before ? 0 : idle + 1;
  }
  return { pieces, rows, work, squares: sumOfSquares(), isLevel: isLevel() };
}

/** Each agent's rows. `classes` has the rows of each class, and none is empty. */
export function dealFewClasses(classes: number[][], each: number, agents: number, random: Random) {
  const sizes = classes.map((rows) => rows.length);
  checkPossible(sizes, each, agents);
  const first = cut(sizes, each * agents, agents);
  const exchanges = Math.min(8 * first.length, (100 * MOST_WORK) / each);
  for (let made = 0; made < exchanges; made++) exchange(first, agents, random);

  let best = levelled(first, sizes, agents, random);
  let { work } = best;
  for (let tries = 0; tries < MOST_TRIES && work < MOST_WORK && !best.isLevel; tries++) {
    const pieces = [...best.pieces];
    if (tries % 3 !== 0) replace(pieces, sizes, agents, random);
    if (tries % 3 !== 1) exchange(pieces, agents, random);
    const tried = levelled(pieces, sizes, agents, random);
    work += tried.work;
    if (tried.squares <= best.squares) best = tried;
  }

  for (const rows of classes) shuffle(rows, random);
  const hands = Array.from({ length: agents }, (): number[] => []);
  best.pieces.forEach((c, i) => {
    for (let r = 0; r < best.rows[i]; r++) hands[i % agents].push(classes[c].pop()!);
  });
  return hands;
}
