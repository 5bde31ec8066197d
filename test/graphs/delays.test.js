import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../core/errors.js';
import { measuredDelays } from '../../core/network/measured.js';
import { validate } from '../../dist/index.js';
import { parseDelays } from '../../formats/delays.js';
import { small } from '../support/experiments.js';
import { seeded } from './helpers.js';

const read = (text, settings, notes = []) =>
  parseDelays(text, { kind: 'file', path: 'd', ...settings }, notes);

test('a matrix and a long table give back the same times', () => {
  const time = fc.integer({ min: 1, max: 99_999 }).map((x) => x / 100);
  const square = fc.integer({ min: 2, max: 6 }).chain((size) => {
    const sized = (item) => fc.array(item, { minLength: size, maxLength: size });
    return sized(sized(time));
  });
  const check = (ms, delimiter, numbered) => {
    const labels = ms.map((_, k) => (numbered ? `${k}` : `site-${k}`));
    const cell = (value) => (delimiter === ';' ? `${value}`.replace('.', ',') : value);
    const matrix = [
      ['site', ...labels],
      ...ms.map((row, k) => [labels[k], ...row.map(cell)]).reverse(),
    ];
    const long = ms.flatMap((row, k) => row.map((it, l) => [cell(it), labels[l], labels[k]]));
    for (const rows of [matrix, [['Delay', 'To', 'From'], ...long]]) {
      expect(read(rows.map((row) => row.join(delimiter)).join('\r\n'))).toMatchObject({
        labels,
        ms,
      });
    }
  };
  fc.assert(fc.property(square, fc.constantFrom(...' ,;\t'), fc.boolean(), check), seeded(200));
});

test.each([
  ['a,b,12', {}, 12],
  ['a,b,12\nb,c,5\nc,a,7', {}, 12],
  ['a,b,12\nb,a,13', {}, 12],
  ['0,1,12\n1,2,5\n2,0,7', {}, 12],
  ['0,12\n13,0', {}, 12],
  [',a,b\na,-,12 ms\nb,13ms,-', {}, 12],
  ['from,to,delay (s)\na,b,0.5', {}, 500],
  ['from,to,latencyUs\na,b,500', {}, 0.5],
  ['from,to,latency_ns\na,b,3000000', {}, 3],
  ['from,to,rttns\na,b,3000000', {}, 3],
  ['from,to,Time in µs\na,b,3000', {}, 3],
  ['from,to,ms_from_us_east\na,b,3', {}, 3],
  ['from,to,value,unit\na,b,3000,us', {}, 3],
  ['a,b,3000000 ns', {}, 3],
  ['from,to,delay_nanosec\na,b,3000000', {}, 3],
  ['from,to,latency_nano\na,b,3000000', {}, 3],
  ['from,to,rttusec\na,b,3000', {}, 3],
  ['from,to,RTTμs\na,b,3000', {}, 3],
  ['from,to,time,time_unit\na,b,3000,us', {}, 3],
  ['a b 3000 us', {}, 3],
  ['# From US sites, every 10 seconds\na,b,3', {}, 3],
  ['from,to,avg_loss,rtt\na,b,1,3', {}, 3],
  ['from,to,delay_to_us\na,b,3', { unit: 'ms' }, 3],
  ['"","V1","V2","V3"\n"1",0,1,12\n"2",1,2,5', {}, 12],
  ['from,to,time\na,b,2', { unit: 's' }, 2000],
  ['from,to,min_ms,avg_ms\na,b,1,2', {}, 2],
  ['from,to,min_ms,avg_ms\na,b,1,2', { column: 'MIN_MS' }, 1],
  ['from,to,min_ms,avg_ms\na,b,1,2', { column: 3 }, 1],
  ['from,to,distance_km,ms\na,b,300,2', {}, 2],
  ['from,to,weight\na,b,2', { unit: 'ms' }, 2],
  ['from,to,weight\na,b,2', { column: 'weight' }, 2],
  ['from,to,weight\na,b,2 s', {}, 2000],
  ['from,to,cost\na,b,2', { column: 'cost', unit: 's' }, 2000],
  ['from,to,delay\na,b,2', { path: 'distances.csv' }, 2],
  [',From,0,1,2\n0,0,0,3,8\n1,1,3,0,5\n2,2,8,5,0', {}, 3],
  ['Unnamed: 0,site,a,b\n0,b,4,0\n1,a,0,3', {}, 3],
  [',a,b,site\n0,0,3,a\n1,4,0,b', {}, 3],
  [',0,1,2\na,0,3,8\nb,3,0,5\nc,8,5,0', {}, 3],
  ['%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n2 1 3', {}, 3],
  ['# matrix of size 2\n0,3\n3,0', {}, 3],
  ['from,to,ms\na,b,1\na,b,3\na,b,NA', {}, 2],
])('reads %j with %j', (text, settings, time) => {
  expect(read(text, settings).ms[0][1]).toBe(time);
});

test.each([
  ['from,to,ms\na,b,1\nb,c,-1', /line 3: "-1", from b to c, is not a time/],
  ['from,to,delay_from_us_east\na,b,3', /delay.unit: .*may or may not/],
  ['from,to,delay_to_us\na,b,3', /delay.unit/],
  ['from,to,minutes\na,b,3', /delay.unit/],
  ...[
    '# nanoseconds',
    '# units=ns',
    '# RTT in us, one way',
    '# src,dst,rtt_ns',
    'Latency (µs) between sites',
  ].map((remark) => [`${remark}\na,b,3`, /delay.unit/]),
  ['from,to,time\n# in ns\na,b,3', /delay.unit/],
  ...['distance_km', 'Distance', 'hops', 'weight', 'mean_temperature', 'jitter_ms', 'km/s'].map(
    (name) => [`from,to,${name}\na,b,300`, `"${name}" in d is not the name of a delay`],
  ),
  ['km,a,b\na,0,300\nb,300,0', /"km" in d is not the name of a delay/],
  ['Distances between sites\n0,300\n300,0', /not the name of a delay/],
  ['Distances between US sites\n0,300\n300,0', /not the name of a delay/],
  ['from,to,trips\na,b,300', /not the name of a delay/],
  ['a b 300 km', /the unit "km"/],
  [',a,b\na,0,timeout\nb,1,0', /line 2: "timeout"/],
  ['from,to,first,second\na,b,1,2', /column: d has times in first, second. Say which/],
  [',a,b,c\na,0,1,2\nb,1,0,2', /neither a square matrix/],
  [',a,b,c\na,0,1,2\nb,1,0,2\nd,1,1,0', /no row for c/],
  [',a,b,c\na,0,1,2\nb,1,2\nc,1,1,0', /line 3: has 2 values, and needs 3/],
])('refuses %j', (text, message) => expect(() => read(text)).toThrow(message));

test('any text gives times or an InputError', () => {
  const pieces = [...',;\t\n "#-.012ab', 'from,to,', 'ms', ' ns', 'unit', 'NA', '1e9', 'rtt', 'km'];
  const check = (text) => {
    try {
      expect(
        read(text)
          .ms.flat()
          .every((time) => time === null || time >= 0),
      ).toBe(true);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  };
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40, size: 'max' }), check),
    seeded(2000),
  );
});

test('a distance is no delay, whichever one setting is given', () => {
  for (const settings of [{ unit: 'ms' }, { column: 'distance_km' }, { roundTrip: false }])
    expect(() => read('from,to,distance_km\na,b,300', settings)).toThrow(/distance_km/);
  expect(() => read('0,300\n300,0', { path: 'in/distances.csv' })).toThrow(/distances\.csv/);
});

const oneWay = (...given) => measuredDelays(read(...given), ['a', 'b'])(0, 1);

test.each(['rtt', 'round_trip_ms', 'Round-trip time', 'avgRTT', 'srtt', 'Ping (ms)', 'two_way'])(
  'times called %s are halved, in a column and in a matrix',
  (name) => {
    for (const text of [`from,to,${name}\na,b,30`, `${name},a,b\na,0,30\nb,30,0`]) {
      const notes = [];
      expect(oneWay(text, {}, notes)).toBe(15);
      expect(notes.join()).toMatch(/round trips/);
      expect(oneWay(text, { roundTrip: true })).toBe(15);
      expect(oneWay(text, { roundTrip: false })).toBe(30);
    }
  },
);

test.each([
  ['from,to,rtt,one_way\na,b,30,14', {}, 14],
  ['from,to,rtt,one_way\na,b,30,14', { roundTrip: true }, 15],
  ['from,to,rtt,one_way\na,b,30,14', { column: 'rtt' }, 15],
  ['from,to,owd\na,b,30', { path: 'rtt.csv' }, 30],
  ['from,to,ms\na,b,30', { path: 'rtt/pings.csv' }, 30],
  ['from,to,shipping_time\na,b,30', {}, 30],
])('one way of %j with %j takes %d ms', (text, settings, ms) => {
  expect(oneWay(text, settings)).toBe(ms);
});

test.each([
  ['from,to,ms\na,b,30', { path: 'aws_rtt.csv' }],
  ['# Round trips\na,b,30', {}],
  ['Ping times\n,a,b\na,0,30\nb,30,0', {}],
  ['from,to,rtt_min,avg\na,b,28,30', {}],
  ['from,to,rtt/2\na,b,30', {}],
])('asks whether %j with %j holds round trips', (text, settings) => {
  expect(() => read(text, settings)).toThrow(/add to network\.delay `roundTrip: true/);
  expect(oneWay(text, { ...settings, roundTrip: true })).toBe(15);
});

test.each([',a,b\na,0,0\nb,30,0', 'from,to,ms\na,b,0\nb,a,30'])(
  'the 0 in %j was not measured',
  (text) => {
    const notes = [];
    expect(oneWay(text, {}, notes)).toBe(30);
    expect(notes.join()).toMatch(/delay of 0 opposite a measured one.*a → b/);
  },
);

test("such a 0 in the experiment's own matrix gets a warning", async () => {
  const warningsOf = async (back) => {
    const delay = {
      kind: 'matrix',
      labels: [0, 1],
      ms: [
        [0, 30],
        [back, 0],
      ],
    };
    const experiment = small({ topology: { kind: 'path', agents: 2 }, network: { delay } });
    return JSON.stringify((await validate(experiment)).warnings);
  };
  expect(await warningsOf(0)).toMatch(/delay of 0 opposite a measured one, for 1 → 0\. Write null/);
  expect(await warningsOf(null)).toBe('[]');
});

test('a delay of 0 with no other opposite it is kept', () => {
  expect([oneWay(',a,b\na,0,0\nb,0,0'), oneWay('a,b,0')]).toEqual([0, 0]);
});

const measured = read(',oslo,lima,pune\noslo,1,200,\nlima,220,1,300\npune,,,1');

test('agents find their sites by name, and one direction stands for both', () => {
  const delay = measuredDelays(measured, ['pune', 'oslo', 'lima']);
  expect([delay(1, 2), delay(2, 1), delay(0, 2)]).toEqual([200, 220, 300]);
  expect(() => delay(0, 1)).toThrow(/no time was measured between pune and oslo/);
});

test('a list of sites may repeat one, and round trips are halved', () => {
  const sites = ['oslo', 'oslo', 'lima'];
  const delay = measuredDelays({ ...measured, sites, roundTrip: true }, ['0', '1', '2']);
  expect([delay(0, 1), delay(1, 2)]).toEqual([0.5, 100]);
});

test.each([
  [{}, /no times were measured for 0, 1\. The sites are lima, oslo, pune/],
  [{ sites: ['oslo'] }, /1 site for 2 agents/],
  [{ sites: ['olso', 'lima'] }, /Did you mean "oslo"/],
  [{ ms: [[1]] }, /must be 3 × 3/],
])('refuses to map with %j', (settings, message) => {
  expect(() => measuredDelays({ ...measured, ...settings }, ['0', '1'])).toThrow(message);
});
