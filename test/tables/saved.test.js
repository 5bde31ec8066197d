import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readCells } from '../../formats/delimited.ts';
import { readText } from '../../formats/text.ts';
import { folderWith, load, RAW } from './helpers.js';

const CLEAN = 'a,b,y\n1.5,-2,3\n1234.25,0.5,6\n7,8.125,-9\n';
const ROWS = [
  [1.5, -2, 3],
  [1234.25, 0.5, 6],
  [7, 8.125, -9],
];
const BODY = CLEAN.slice(6);
/** CLEAN, as two streams end to end. */
const BZIP2 = Buffer.from(
  'QlpoOTFBWSZTWUhIa8kAAANZgAAQAAUiADAAACAgACIA8oQwIRNFjxdyRThQkEhIa8lCWmg5MUFZJlNZwaLzxgAAAdgAABAAB3/gIAAxAAAGpp6hozKPtmxUKQ2jKTGdUoBPI58XckU4UJDBovPG',
  'base64',
);
const german = CLEAN.replaceAll(',', ';').replaceAll('.', ',');

describe('a file as people save it gives the rows of a clean one', () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      'byte-order mark': `\ufeff${CLEAN}`,
      CRLF: CLEAN.replaceAll('\n', '\r\n'),
      CR: CLEAN.replaceAll('\n', '\r'),
      'no last line break': CLEAN.trim(),
      tabs: CLEAN.replaceAll(',', '\t'),
      spaces: CLEAN.replaceAll(',', '   '),
      'decimal commas': german,
      'grouped decimal commas': german.replace('1234', '1.234'),
      'tabs and decimal commas': german.replaceAll(';', '\t'),
      'quoted decimal commas': german.replace(/[^;\n]+/g, '"$&"').replaceAll(';', ','),
      'grouped thousands': CLEAN.replace('1234.25', '"1,234.25"'),
      'typographic minus': CLEAN.replaceAll('-', '−'),
      'sep= line': `sep=;\n${german}`,
      padding: CLEAN.replaceAll(',', ' , '),
      'padded quotes': CLEAN.replace(/[^,\n]+/g, ' "$&" '),
      'empty rows': CLEAN.replaceAll('\n', '\n\n,,\n'),
      'trailing delimiters': CLEAN.replaceAll('\n', ',,\n'),
      'an empty first column': CLEAN.replace(/^(?=.)/gm, ','),
      title: `Trial 3, as measured\n\n${CLEAN}`,
      'padded title': `Trial 3,,\nYear,2024,\n,,\n${CLEAN}`,
      units: `a,b,y\n[m],[s],[kg]\n${BODY}`,
      'bare units': `a,b,y\nm/s²,°C,kg\n${BODY}`,
      'dashes for units': `a,b,y\n,-,-\n${BODY}`,
      'some units': `a,b,y\n,1,kWh\n${BODY}`,
      'a title as wide as the table': `Trial 3, by Ann, in May\n${CLEAN}`,
      'stray delimiters after the header': `a,b,y,,\n${BODY}`,
      'an empty last column': CLEAN.replaceAll('\n', ',\n').replace('y,', 'y,remarks'),
      'names that start with a mark': 'id,a,b,y\n#1,1.5,-2,3\n%x,1234.25,0.5,6\nA3,7,8.125,-9\n',
      'names that all do': 'id;a;b;y\n//1;1,5;-2;3\n//2;1234,25;0,5;6\n# done\n//3;7;8,125;-9\n',
      'a row that is commented out': `${CLEAN}# 4,5,6\n`,
      "pandas' index under its numbered header":
        ',0,1,2\n0,1.5,-2,3\n1,1234.25,0.5,6\n2,7,8.125,-9\n',
      gzip: gzipSync(CLEAN),
      'gzip in two parts': Buffer.concat([gzipSync(CLEAN.slice(0, 9)), gzipSync(CLEAN.slice(9))]),
      bzip2: BZIP2,
      comments: `# made today\n${CLEAN}# done\nEOF\n`,
      'units under a spaced header': `a, b, y\nm,kg,s\n${BODY}`,
      "units under NumPy's header": `# a,b,y\n# m,kg,s\n${BODY}`,
      'a comment as wide as the rows': `id a b y\ns1 1.5 -2 3\n#taken in batch 2\ns2 1234.25 0.5 6\ns3 7 8.125 -9\n`,
      "pandas' index beside chosen columns": ',1,3,4\n0,1.5,-2,3\n1,1234.25,0.5,6\n2,7,8.125,-9\n',
      'no header': BODY,
      'a title and no header': `Trial three\n${BODY}`,
      "NumPy's header": `# a,b,y\n${BODY}`,
      "pandas' numbered header": '0,1,2\n1.5,-2,3\n1234.25,0.5,6\n7,8.125,-9\n',
      "pandas' index": ',a,b,y\n0,1.5,-2,3\n1,1234.25,0.5,6\n2,7,8.125,-9\n',
      "R's row names": '"a" "b" "y"\n"1" 1.5 -2 3\n"2" 1234.25 0.5 6\n"3" 7 8.125 -9\n',
      'a line break in a name': `"a\nin m",b,y\n${BODY}`,
      'two files joined': CLEAN.replace('7,', 'a,b,y\n7,'),
    }),
  )('%s', async (_, text) => {
    expect((await load(text, RAW)).rows[0]).toEqual(ROWS);
  });

  test('names match in any letter case, but an exact match wins', async () => {
    const { plan } = await load(CLEAN.toUpperCase(), { target: 'a', features: ['y'] });
    expect([plan.target, plan.coordinates]).toEqual(['A', ['Y', 'intercept']]);
    const { rows } = await load(`t,T,y\n${BODY}`, { ...RAW, features: ['t'] });
    expect(rows[0][0]).toEqual([1.5, 3]);
  });
});

describe('a file that cannot be read names the cause', () => {
  test.each([
    [
      'a,y\n1,2\n,3\n4,\n',
      /t\.csv, line 3, column "a": the cell is empty\. 2 of 3 rows.*missing: drop/,
    ],
    ['NA,2\n1,3\n4,5\n', /line 1, column "column 1": "NA" marks a missing value/],
    ['a,b,y\n,,2\n1,2,3\n4,5,6\n', /line 2, column "a"/],
    ['a,y\n1,2\n3,4\n#N/A,5\n', /line 4.*"#N\/A"/],
    ['a,y\n1,2\n3,4\n0x10,5\n', /"0x10" is not a number/],
    ['a,y\n1,2\n3,4\n1e999,5\n', /"1e999" is not a number/],
    ['a,y\n1,2\n3,4\n1e200,5\n', /"1e200" is beyond/],
    ['a,y\n1,2\n3,4,5\n6,7\n', /line 3: it has 3 cells where the table has 2/],
    ['a,y\n1,2\n3,4\n"5,6\n', /line 4: a quote is never closed/],
    ['a;y\n1.234;2\n3.456;4\n', /"1.234" may hold a decimal mark or.*data\.decimal/],
    ['a;y\n1,5;2\n2,5;3\n3.5;4\n', /line 4.*decimal mark, ","/],
    ['x,2020,y\n1,2,3\n4,5,6\n7,8,9\n', /data\.header: t\.csv, line 1 mixes words and numbers/],
    ['id,a,y\n1,2,3\n2,4,5\nTotal,6,8\n', /line 4: it starts with "Total"/],
    ['a,y\n1,M\n2,B\n', /"M" is not a number.*logistic/],
    ['0,1,2\n1,4,10\n2,1,9\n0,3,7\n', /data.header: t.csv, line 1 has numbers that could name/],
    ['2019,2020,2021\n2015,2400,1900\n1800,2100,2600\n', /data.header/],
    ['412.5,433,519.1\n.8,.5,6\n.7,.6,6.1\n.1,.7,4.8\n', /data.header/],
    ['1,5,class\n.8,7.5,M\n2.7,.6,B\n.1,4.7,M\n', /data.header/],
    ['a,b,y\nfirst,second,third\n1,4,10\n2,1,9\n', /data.header: any of lines 1, 2/],
    ['a,b,y\n1,4,10\n#2,1,9\n0,3,7\n', /data.comments: t.csv, line 3/],
    ['id,a,y\nA,4,10\n# B,1,9\nC,3,7\n', /data.comments: t.csv, line 3/],
    [
      'date,a,y\n2020-01-01,1,6\n2020-01-02,3,9\n#2020-01-03,2,900\n',
      /data.comments: t.csv, line 4/,
    ],
    ['g,a,y\nn,1,6\ns,3,9\n#n,2,900\nn,4,1\n', /data.comments: t.csv, line 4/],
    ['id,a,b,y\n1,1,6,2\n2,3,9,1\n#A3,2,9,5\n', /data.comments: t.csv, line 4/],
    ['dose,1,2\nn,1,2\ns,2,1\nn,3,5\ns,4,2\n', /data.header/],
    ['name,2019,2020,2022\na,1000,2000,2400\nb,2000,1000,2500\n', /data.header/],
    ['0,1,0\n1.5,2.5,9.5\n2.5,1.5,10.5\n3.5,5.5,16.5\n', /data.header/],
    ['0,2,3\n1.5,2.5,0\n2.5,1.5,1\n3.5,5.5,0\n', /data.header/],
    ['a,450,y\nm,kg,s\n1,4,10\n2,1,9\n', /data.header: any of lines 1, 2/],
    ['a,b,price\n1,4,\n2,1,\n', /data.target: .*"price", which is empty/],
    ['label,x,y\n1,4,3\n2,1,8\n', /data.target/],
    ...['y, a, b\n', 'y,a,b\n\n', '# y,a,b\n', '# y,a,b\n# '].map((top) => [
      `${top}kg,m,s\n${BODY}`,
      /data.target: .*"y"/,
    ]),
    [`# y, a, b\n${BODY.replaceAll(',', ' ')}`, /data.target: .*"y"/],
    ['a,NO,y\n1,42,48\n2,17,25\n3,65,75\n', /"NO" may be a row counter/],
    ['a,date_diff,y\n1,.4,48\n2,.1,25\n3,.6,75\n', /"date_diff" may be a timestamp/],
    ['dilution,a,y\n1:10,4,48\n1:20,1,25\n', /"dilution" may be a timestamp/],
    ['g,a,y\nn,1,6\ns,3,9\nn,4,1\ns,0,0\nSum,8,16\n', /line 6: it starts with "Sum"/],
    ...['10 minutes', '50 m2', 'USD 1.50', '1.0D+00'].map((it) => [
      `g,a,y\n${it},1,6\n${it},3,9\n`,
      /data.categories/,
    ]),
    [`g,a,y\n${'n,1,4\ns,3,2\n'.repeat(600)}7,5,4\n`, /holds names, and later the number "7"/],
    ...['y', 'Label', 'target', 'class', 'y_true', 'class_label', 'targets'].map((name) => [
      `id,${name},a,b\n1,5,2,3\n2,4,7,1\n`,
      new RegExp(`data.target: .*"${name}" by its name, or "b"`),
    ]),
    ['{"label":1,"x":[2,3]}\n', /data.target/],
    ['a,b,y\n1,4,\n2,1,\n', /column "y": the cell is empty/],
    [`a,b,y\n${'1,,4\n3,,2\n'.repeat(600)}1,5,4\n`, /"b" is empty in its first rows/],
    ['1,2 1:5\n2 1:3\n', /several labels, "1,2"/],
    [gzipSync(CLEAN).subarray(0, 30), /gzip data is damaged or cut short/],
    [BZIP2.subarray(0, -9), /bzip2 data is damaged or cut short/],
    ['a\n1\n2\n', /single column/],
    ['\n\n', /has no rows/],
    ['a,y\n', /agent 0 would have no rows/],
    ['[\n{"a":1,"y":2},\n{"a":2,"y":3}\n]\n', /not JSON Lines/],
    ['{"a":1,"y":2}\n{"a":null,"y":3}\n{"y":3}\n', /line 2, column "a".*2 of 3/],
    ['1 1:2 2:3\n0 1:2 1:3\n', /line 2: it has the index 1 twice/],
    ['1 1:2 9999999:3\n', /too wide/],
    [Buffer.from('a,é\n1,2\n', 'latin1'), /not UTF-8/],
    ['1'.repeat(9e6), /has a line of more than/],
  ])('%#', async (text, message) => {
    await expect(load(text)).rejects.toThrow(message);
  });

  test('the settings that the messages name settle the doubt', async () => {
    const first = async (text, fields) => (await load(text, { ...RAW, ...fields })).rows[0][0];
    expect(await first('a;y\n1.234;2\n3.456;4\n', { decimal: ',' })).toEqual([1234, 2]);
    expect(await first('a;y\n1.234;2\n3.456;4\n', { decimal: '.' })).toEqual([1.234, 2]);
    expect(await first('x,2020,y\n1,2,3\n4,5,6\n', { header: true })).toEqual([1, 2, 3]);
    expect(await first('5,7\n1,2\n4,5\n', { header: true })).toEqual([1, 2]);
    expect(await first('1:2\n4:5\n', { delimiter: ':' })).toEqual([1, 2]);
    expect(await first('0,1,2\n1,4,10\n', { header: false })).toEqual([0, 1, 2]);
    expect(await first('a,y\nfirst,second\n1,4\n2,1\n', { header: 1 })).toEqual([1, 4]);
    expect(await first('a,y\n#1,4\n2,1\n', { comments: true })).toEqual([2, 1]);
    expect(await first('id,a,y\n# B,1,9\nC,3,7\n', { comments: false })).toEqual([1, 9]);
    expect(await first('y,a\n1,4\n2,1\n', { target: 'y' })).toEqual([4, 1]);
    expect(await first('class,a,target\n1,4,0\n2,1,1\n')).toEqual([1, 4, 0]);
    expect(await first('a,y\nNTU,uS/cm\n1,4\n2,1\n', { target: 'y' })).toEqual([1, 4]);
    expect(await first('Marker,y\nMarker 10,4\nDecoy 10,1\nMarker 10,2\nDecoy 10,3\n')).toEqual([
      1, 4,
    ]);
    expect(await first('x,y,label\n1,4,0\n2,1,1\n')).toEqual([1, 4, 0]);
    const drop = { missing: 'drop', missingValues: [-999] };
    expect(await first('a,y\n-999.0,2\n3,4\n5,6\n', drop)).toEqual([3, 4]);
  });

  test('a bad cell in an unused column does no harm', async () => {
    const { rows } = await load('a,b,y\n1,?,2\n3,x,4\n', { ...RAW, features: ['a'] });
    expect(rows[0]).toHaveLength(2);
    const json = await load('{"a":[1,2],"b":NaN,"y":3}\n', { ...RAW, features: ['a.2'] });
    expect(json.rows[0]).toEqual([[2, 3]]);
  });

  test('a row of units leaves the names alone', async () => {
    expect((await load(`a,b,y\nm,s,kg\n${BODY}`)).plan.coordinates).toEqual([
      'a',
      'b',
      'intercept',
    ]);
  });

  test('an unknown column gets a suggestion', async () => {
    await expect(load('width,y\n1,2\n', { target: 'widht' })).rejects.toThrow(/mean "width"/);
  });
});

describe('small files', () => {
  test('readText refuses what is missing, a folder, too large or not UTF-8', async () => {
    const folder = folderWith({ good: '\ufeffé', bad: Buffer.from([0xff]) });
    const read = (name, most = 10) => readText(join(folder, name), 'f', most);
    expect(await read('good')).toBe('é');
    await expect(read('none')).rejects.toThrow('cannot read f: there is no such file');
    await expect(read('.')).rejects.toThrow('a folder');
    await expect(read('good', 2)).rejects.toThrow('too large');
    await expect(read('bad')).rejects.toThrow('not UTF-8');
  });

  test('the limit applies to what a packed file holds', async () => {
    const folder = folderWith({ gzip: gzipSync('x'.repeat(5000)), bzip2: BZIP2 });
    expect(await readText(join(folder, 'bzip2'), 'f', 200)).toBe(CLEAN);
    await expect(readText(join(folder, 'gzip'), 'f', 200)).rejects.toThrow('too large');
  });

  test('readCells keeps line numbers and empty cells', () => {
    const { rows, number } = readCells('sep=;\r\n# times\r\n;a;b;\r\n\r\na;;1,5;\r\n', 'f');
    expect(rows).toEqual([
      { line: 3, cells: ['', 'a', 'b'] },
      { line: 5, cells: ['a', '', '1,5'] },
    ]);
    expect(['1,5', '', 'a'].map(number)).toEqual([1.5, undefined, undefined]);
  });
});
