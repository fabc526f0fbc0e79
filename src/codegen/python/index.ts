import { readdirSync, readFileSync } from 'node:fs';
import type { Language } from '../language.js';
import { print } from '../layout.js';
import type { Sdk } from '../model/sdk.js';
import { readme, sampleTool } from '../readme.js';
import { NOTICE } from '../text.js';
import { clientModule } from './client.js';
import { moduleName, naming, packageProblem } from './names.js';
import { BASE_MODULE, initModule, metaModule } from './support.js';
import { typesModule } from './types.js';

const RUNTIME_PROJECT = new URL('../../../python/', import.meta.url);
const RUNTIME = new URL('src/mcp_belay/', RUNTIME_PROJECT);

export const python: Language = {
  naming,
  packageProblem,

  emit(sdk) {
    const folder = moduleName(sdk.packageName);
    const modules = {
      __init__: initModule(sdk),
      _async_client: clientModule(sdk, true),
      _base: BASE_MODULE,
      _client: clientModule(sdk, false),
      _meta: metaModule(sdk),
      types: typesModule(sdk),
    };
    const files = new Map([
      ['pyproject.toml', pyproject(sdk)],
      ['README.md', readme(sdk, usage(sdk))],
      [`${folder}/py.typed`, ''],
    ]);
    for (const [name, layout] of Object.entries(modules)) files.set(`${folder}/${name}.py`, print(layout, '    '));
    for (const name of readdirSync(RUNTIME).filter((file) => /\.(py|json)$/.test(file))) {
      files.set(`${folder}/_runtime/${name}`, readFileSync(new URL(name, RUNTIME), 'utf8'));
    }
    return files;
  },
};

function pyproject({ name, packageName }: Sdk): string {
  const runtime = readFileSync(new URL('pyproject.toml', RUNTIME_PROJECT), 'utf8');
  return `# ${NOTICE}
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "${packageName}"
version = "0.1.0"
description = "A typed client for the ${name} MCP server"
readme = "README.md"
${runtime.match(/^(?:requires-python|dependencies) = .*/gm)?.join('\n')}
classifiers = ["Typing :: Typed"]

[tool.hatch.build]
packages = ["${moduleName(packageName)}"]
# Otherwise a .gitignore that lists generated code would leave the package empty.
ignore-vcs = true

[tool.ruff]
line-length = 120
`;
}

function usage(sdk: Sdk): string {
  const { path, needsArguments } = sampleTool(sdk);
  return `Install it from this folder:

\`\`\`sh
pip install .
\`\`\`

\`\`\`python
import os

from ${moduleName(sdk.packageName)} import ${sdk.name}Client

with ${sdk.name}Client(url="http://127.0.0.1:7420/mcp", token=os.environ.get("TOKEN")) as client:
    print(client.${path}(${needsArguments ? '**arguments' : ''}))
\`\`\`

\`Async${sdk.name}Client\` has the same methods, to await. Arguments are keywords in snake case. An optional one that
you leave out is not sent, and \`None\` is sent as null. Dictionaries keep the server's own keys.`;
}
