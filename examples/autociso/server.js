// A small compliance server that follows AutoCISO's public page. It is not AutoCISO's product.
import { BelayError, defineTool } from 'mcp-belay';
import { z } from 'zod';
import { runIfMain, serveExample } from '../vendor-example.js';

const Risk = z.object({ id: z.number(), title: z.string(), status: z.enum(['open', 'draft']) });
const Questionnaire = z.object({
  id: z.number(),
  questions: z.array(z.object({ text: z.string(), options: z.array(z.string()) })),
});
const position = z.number().int().min(0);

/** Stands in for the AI service that each simulated audit pays for. */
const countOpenRisks = (risks) => risks.filter((risk) => risk.status === 'open').length;

function found(value, resource) {
  if (value === undefined)
    throw new BelayError('NOT_FOUND', `There is no such ${resource}.`, { details: { resource } });
  return value;
}

export function start({ auditor = countOpenRisks, ...options } = {}) {
  const risks = [{ id: 1, title: 'Laptops are not encrypted', status: 'open' }];
  const questionnaires = [{ id: 1, questions: [{ text: 'Do you test your backups?', options: ['Yes', 'No'] }] }];
  const questionnaire = (id) => found(questionnaires[id - 1], 'questionnaire');
  const questionIn = (id, question) => found(questionnaire(id).questions[question], 'question');

  const tools = [
    defineTool({
      name: 'risk_register_list',
      description: 'List the risks in the register',
      kind: 'read',
      input: z.object({ status: Risk.shape.status.optional() }),
      output: z.object({ risks: z.array(Risk) }),
      run: ({ status }) => ({ risks: risks.filter((risk) => !status || risk.status === status) }),
    }),
    defineTool({
      name: 'employee_resolve',
      description: 'Look up the work addresses of up to 50 employees',
      kind: 'read',
      input: z.object({ ids: z.array(z.string()).min(1).max(50) }),
      output: z.object({ employees: z.array(z.object({ id: z.string(), email: z.string() })) }),
      run: ({ ids }) => ({ employees: ids.map((id) => ({ id, email: `${id}@example.com` })) }),
    }),
    defineTool({
      name: 'evidence_export',
      description: 'Export the backup log, one line for each hour',
      kind: 'read',
      input: z.object({ days: z.number().int().min(1).max(3650) }),
      run: ({ days }) => Array.from({ length: days * 24 }, (_, hour) => `hour ${hour}: backup verified`).join('\n'),
    }),
    defineTool({
      name: 'privacy_request_list',
      description: "List data subjects' open requests",
      kind: 'read',
      input: z.object({}),
      run: () => ({ requests: [{ id: 1, kind: 'erasure' }] }),
    }),
    defineTool({
      name: 'risk_create_draft',
      description: 'Add a draft risk to the register',
      kind: 'write',
      input: z.object({ title: z.string().min(1) }),
      output: Risk,
      run({ title }) {
        risks.push({ id: risks.length + 1, title, status: 'draft' });
        return risks.at(-1);
      },
    }),
    defineTool({
      name: 'iso_audit_simulate',
      description: 'Simulate an audit. Each call spends an AI request',
      kind: 'write',
      input: z.object({}),
      output: z.object({ findings: z.number() }),
      run: async () => ({ findings: await auditor(risks) }),
    }),
    defineTool({
      name: 'supplier_questionnaire_clone',
      description: 'Copy a questionnaire',
      kind: 'write',
      input: z.object({ id: position }),
      output: Questionnaire,
      run({ id }) {
        questionnaires.push({ ...structuredClone(questionnaire(id)), id: questionnaires.length + 1 });
        return questionnaires.at(-1);
      },
    }),
    defineTool({
      name: 'supplier_questionnaire_update_question',
      description: 'Reword a question',
      kind: 'write',
      input: z.object({ id: position, question: position, text: z.string() }),
      output: Questionnaire,
      run({ id, question, text }) {
        questionIn(id, question).text = text;
        return questionnaire(id);
      },
    }),
    defineTool({
      name: 'supplier_questionnaire_update_option',
      description: "Reword one of a question's options",
      kind: 'write',
      input: z.object({ id: position, question: position, option: position, text: z.string() }),
      output: Questionnaire,
      run({ id, question, option, text }) {
        const { options } = questionIn(id, question);
        found(options[option], 'option');
        options[option] = text;
        return questionnaire(id);
      },
    }),
  ];
  return serveExample(import.meta.url, tools, options);
}

await runIfMain(import.meta.url, start);
