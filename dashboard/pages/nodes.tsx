import { plain } from '../../core/text.js';
import { ABSENT } from '../../report/format.js';
import { connectedCount, type Overview } from '../api/overview.js';
import { Badge, Blank, HowToAddNodes, Title } from '../parts/states.js';
import { addressOf } from '../route.js';

export function NodesPage({ overview: { nodes } }: { overview: Overview }) {
  if (nodes.length === 0) {
    return (
      <Blank title="No node is connected">
        <HowToAddNodes />
      </Blank>
    );
  }
  return (
    <>
      <div class="heading">
        <Title>Nodes</Title>
        <span class="muted">{connectedCount(nodes)} connected</span>
      </div>
      <section class="card">
        <table class="listing">
          <thead>
            <tr>
              <th>Name</th>
              <th>Address</th>
              <th>Version</th>
              <th>State</th>
            </tr>
          </thead>
          <tbody>
            {nodes.map(({ name, status, address, version, platform, plugins, experiment }) => (
              <tr key={name}>
                <th scope="row">{plain(name)}</th>
                <td>{plain(address) || ABSENT}</td>
                <td>
                  {plain(version)}{' '}
                  <span class="muted wide">{plain([platform, ...plugins].join(', '))}</span>
                </td>
                <td class="nowrap">
                  <Badge status={status} />{' '}
                  {experiment && (
                    <a class="wide" href={addressOf.experiment(experiment)}>
                      watch
                    </a>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <section class="card stack details">
        <h2>Adding nodes</h2>
        <HowToAddNodes />
      </section>
    </>
  );
}
