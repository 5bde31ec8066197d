/** `/openapi.json`, and the page at `/docs`. Their addresses are relative, to hold under a proxy's prefix. */
import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Catalogue } from '../../core/catalogue.js';
import { VERSION } from '../../system/package.js';
import { componentsOf, jsonSchemaOf } from './schemas.js';

/** Call it before the routes are added. */
export async function describeApi(app: FastifyInstance, catalogue: Catalogue): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'peergrad',
        version: VERSION,
        description: 'Decentralized learning on a real network.',
      },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform({ schema, url }) {
      const query = schema?.querystring;
      return {
        schema:
          query instanceof z.ZodType ? { ...schema, querystring: jsonSchemaOf(query) } : schema,
        url,
      };
    },
    // The plugin would rewrite the schemas, and cannot take a relative server.
    transformObject(document) {
      const { openapiObject: api } = document as { openapiObject: { components?: object } };
      const components = { ...api.components, schemas: componentsOf(catalogue) };
      return { ...api, servers: [{ url: '.' }], components };
    },
  });
  app.get('/openapi.json', { schema: { hide: true } }, async () => app.swagger());
  await app.register(swaggerUi, {
    routePrefix: '/docs',
    transformSpecification: (api) => ({ ...api, servers: [{ url: '..' }] }),
    uiHooks: {
      // Only with a slash at its end does the page find its files by relative addresses.
      onRequest: ({ url }, reply, next) =>
        /^\/docs(\/?\?.*)?$/.test(url) ? reply.redirect(url[5] === '/' ? './' : 'docs/') : next(),
    },
  });
}
