import { resolve } from 'node:path';
import { Args, Flags } from '@oclif/core';
import { requiredArg } from '../../cli/flags.js';
import { batchFlags, chosenServer, WorkerBatchCommand } from '../../cli/worker-batch.js';
import { parseDocument } from '../../core/base/config/load.js';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { BridgeError } from '../../core/base/errors.js';
import { isObject, type JsonObject } from '../../core/base/text/json.js';
import { submitJob } from '../../core/jobs/submit.js';
import { batchIntake } from '../../toolsets/worker/batch/submit.js';

export default class WorkerRun extends WorkerBatchCommand {
  static override summary = 'Run a batch on your local model, and follow it to its end.';
  static override description =
    'Each line of a .jsonl or .csv file is a record; so is any other file, and each file below a folder. Ctrl-C stops only the watching. Exits 1 unless the batch completes.';
  static override examples = [
    'bridge worker run custom tickets.csv --labels bug,billing,other -i "What is the ticket about?"',
    'bridge worker run custom mails.jsonl --answer-schema order.json -i "Extract the order."',
    'bridge worker run asset_classification ./assets',
    'bridge worker run disassembly_triage functions.jsonl -i "The program is a video player." --detach',
    'bridge worker run qwen_tool_test ./samples',
  ];
  static override args = {
    task: requiredArg('`custom` for a task of your own, or another type that `bridge doctor` lists.'),
    inputs: Args.string({
      required: true,
      multiple: true,
      ignoreStdin: true,
      description: 'Files and folders.',
    }),
  };
  static override flags = {
    instructions: Flags.string({
      char: 'i',
      helpValue: 'TEXT',
      default: 'Answer for each record.',
      summary: 'What to decide.',
    }),
    labels: Flags.string({
      helpValue: 'A,B,C',
      exclusive: ['schema', 'answer-schema'],
      summary: 'The model picks one of these for each record.',
    }),
    'answer-schema': Flags.string({
      helpValue: 'FILE',
      exclusive: ['schema'],
      summary: "A file with the JSON Schema of one record's answer, or that JSON itself.",
    }),
    profile: Flags.string({ helpValue: 'NAME', summary: "A preset, in place of the task type's own." }),
    schema: Flags.string({ helpValue: 'NAME', summary: "A named schema, in place of the task type's own." }),
    'max-steps': Flags.integer({
      min: 1,
      max: 12,
      default: 8,
      helpValue: 'N',
      summary: 'Model turns for each group of records.',
    }),
    ...batchFlags,
  };

  async run(): Promise<object> {
    const { bridge, args, flags } = await this.open(WorkerRun);
    const { job } = await submitJob(bridge, batchIntake, {
      caller: 'owner',
      requestId: null,
      instructions: flags.instructions,
      maxSteps: flags['max-steps'],
      task: {
        type: args.task,
        profile: flags.profile ?? null,
        schemaName: flags.schema ?? null,
        labels: flags.labels?.split(','),
        schema: flags['answer-schema'] === undefined ? undefined : readSchema(flags['answer-schema']),
      },
      inputs: args.inputs.map((path) => resolve(path)),
      owner: { server: chosenServer(flags) },
    });
    return this.follow(bridge, job, flags.detach);
  }
}

function readSchema(given: string): JsonObject {
  const text = given.trimStart().startsWith('{') ? given : readSettingsFile(resolve(given));
  const action = `Give a file that holds a JSON Schema, such as {"required": ["city"]}.`;
  if (text === undefined) throw new BridgeError('not_found', `There is no file ${given}.`, action);
  const schema = parseDocument(text, '--answer-schema', 'invalid_argument');
  if (isObject(schema)) return schema;
  throw new BridgeError('invalid_argument', '--answer-schema is not a JSON object.', action);
}
