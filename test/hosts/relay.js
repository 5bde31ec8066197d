// Forwards ports, and appends all that passes to a file for each. Usage: relay.js FOLDER PORT=HOST:PORT…
import { appendFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';

const [folder, ...routes] = process.argv.slice(2);
for (const route of routes) {
  const [own, host, port] = route.split(/[=:]/);
  createServer({ noDelay: true }, (near) => {
    const far = connect({ host, port, noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on('data', (bytes) => appendFileSync(join(folder, own), bytes));
      from.on('error', () => to.destroy()).pipe(to);
    }
  }).listen(own, () => console.log(own));
}
