#!/usr/bin/env node
import { Command } from 'commander';
import { VERSION } from '../runtime/version.js';
import { auditCommand } from './audit.js';
import { callCommand } from './call.js';
import { checkCommand } from './check.js';
import { generateCommand } from './generate.js';
import { initCommand } from './init.js';
import { serveCommand } from './serve.js';
import { tokenCommand } from './token.js';
import { writesCommand } from './writes.js';

const program = new Command('belay').description('The reliability layer for MCP tool calls').version(VERSION);

// Each command imports what it needs when it runs, so that none pays for the others at start-up.
for (const command of [
  serveCommand,
  initCommand,
  checkCommand,
  tokenCommand,
  callCommand,
  generateCommand,
  auditCommand,
  writesCommand,
]) {
  program.addCommand(command);
}

try {
  await program.parseAsync();
} catch (error) {
  console.error(`belay: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
