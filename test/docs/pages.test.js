import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { repo } from '../support/scratch.js';

const pages = readdirSync(repo('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));
const read = (path) => readFileSync(repo(path), 'utf8');
const anchors = (path) =>
  [...read(path).matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('the README lists every page', () => {
  for (const page of pages) expect(read('README.md')).toContain(`(${page})`);
});

test.each(['README.md', ...pages])('every link in %s leads somewhere', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(repo(target)) || (anchor && !anchors(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('a folder imports only from those that the architecture page puts above it', () => {
  const order = read('docs/architecture.md').match(/(?<=^\| `)[a-z]+(?=` )/gm);
  const files = readdirSync(repo('src'), { recursive: true }).filter((file) => /\/.*\.ts$/.test(file));
  const backwards = files.flatMap((file) =>
    [...read(`src/${file}`).matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .map(([, path]) => join(dirname(file), path))
      .filter((target) => order.indexOf(target.split('/')[0]) > order.indexOf(file.split('/')[0]))
      .map((target) => `${file} -> ${target}`),
  );
  expect(backwards).toEqual([]);
});
