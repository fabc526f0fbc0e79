import type { Language } from '../language.js';
import { print } from '../layout.js';
import { capitalise } from '../model/names.js';
import type { Sdk } from '../model/sdk.js';
import { readme, sampleTool } from '../readme.js';
import { indexModule } from './client.js';

const NPM_NAME = /^(?:@[a-z\d][a-z\d._-]*\/)?[a-z\d][a-z\d._-]*$/;

export const typescript: Language = {
  naming: {
    join: (words) => words.map((word, position) => (position === 0 ? word : capitalise(word))).join(''),
    // `await` would call a method named `then`.
    reserved: new Set([...Object.getOwnPropertyNames(Object.prototype), 'prototype', 'then']),
    clientMembers: new Set(['callTool', 'close', 'listTools']),
  },

  packageProblem(name) {
    if (name === 'mcp-belay') return 'the SDK imports a package of that name';
    if (name.length <= 214 && NPM_NAME.test(name)) return undefined;
    return 'an npm name is in lower case, such as acme-mcp or @acme/mcp';
  },

  emit: (sdk) =>
    new Map([
      ['index.ts', print(indexModule(sdk), '  ')],
      ['package.json', packageJson(sdk)],
      ['README.md', readme(sdk, usage(sdk))],
    ]),
};

function packageJson({ name, packageName }: Sdk): string {
  const manifest = {
    name: packageName,
    version: '0.1.0',
    description: `A typed client for the ${name} MCP server`,
    type: 'module',
    main: './index.ts',
    exports: './index.ts',
    peerDependencies: { 'mcp-belay': '*' },
    // npm would look for a required peer in its registry, where that name is not Belay's.
    peerDependenciesMeta: { 'mcp-belay': { optional: true } },
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

function usage(sdk: Sdk): string {
  const { path, needsArguments } = sampleTool(sdk);
  return `Keep this folder inside your project. It needs Node 26 or later, and Belay, which is not on the npm registry.
Install Belay in your project from a built clone, a tarball or a git URL:

\`\`\`sh
npm install PATH_TO_CLONE  # or mcp-belay-VERSION.tgz, or git+URL
\`\`\`

Compile \`index.ts\` with the rest of your code, or run it with tsx.

\`\`\`ts
import { ${sdk.name}Client } from './index.js';

const client = new ${sdk.name}Client({ url: 'http://127.0.0.1:7420/mcp', token: process.env.TOKEN });
console.log(await client.${path}(${needsArguments ? 'args' : ''}));
await client.close();
\`\`\``;
}
