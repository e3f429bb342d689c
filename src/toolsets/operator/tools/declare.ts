// Every operator tool is declared through `operatorTool`, which checks the level, chooses between a preview and a
// change, writes the audit event and masks the reply. A tool that writes only returns a `Change` for it to apply.
import * as z from 'zod';
import { BridgeError, toBridgeError } from '../../../core/base/errors.js';
import { isObject, type JsonObject } from '../../../core/base/text/json.js';
import { noteWriting } from '../../../core/jobs/past-writes.js';
import { flag } from '../../declare/arguments.js';
import { anyObject, boolean, type Fields } from '../../declare/results.js';
import { type Call, READS, type Tool, WRITES } from '../../declare/tool.js';
import { recordAttempt } from '../audit.js';
import type { Change } from '../change.js';
import { type Requirement, refusalOf } from '../gate.js';
import { Operator } from '../operator.js';
import { type EnvelopeLayer, toEnvelope } from './envelope.js';

type Args<Input extends z.ZodRawShape> = z.output<z.ZodObject<Input>>;

type Reads<Input extends z.ZodRawShape, Output extends z.ZodRawShape> = {
  read(operator: Operator, args: Args<Input>, call: Call): Fields<Output> | Promise<Fields<Output>>;
};

type Plans<Input extends z.ZodRawShape> = { plan(operator: Operator, args: Args<Input>): Change };

/** For a tool that mutates `sometimes`, `level` and `switch` apply only to the calls that mutate. */
type Declaration<Input extends z.ZodRawShape, Output extends z.ZodRawShape> = Requirement & {
  name: string;
  description: string;
  layer: EnvelopeLayer;
  input: Input;
  output: Output;
  toText?(result: Fields<Output>): string;
} & (
    | ({ mutates: 'never' } & Reads<Input, Output>)
    | ({ mutates: 'always' } & Plans<Input>)
    | ({ mutates: 'sometimes'; when(args: Args<Input>): boolean } & Reads<Input, Output> & Plans<Input>)
  );

export type OperatorTool = Tool & Requirement & { mutates: 'never' | 'always' | 'sometimes' };

const dry_run = flag(true, 'True only shows the plan. False makes the change, if the owner has set direct mode.');

export function operatorTool<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  declared: Declaration<Input, Output>,
): OperatorTool {
  const { name, description, level, mutates, layer, input, output, toText } = declared;
  const planned = { dry_run: boolean.optional(), plan: anyObject.optional() };
  return {
    name,
    description,
    level,
    mutates,
    switch: declared.switch,
    annotations: mutates === 'never' ? READS : WRITES,
    input: z.object(mutates === 'never' || 'apply' in input ? input : { ...input, dry_run }),
    output: () =>
      mutates === 'never'
        ? z.object({ success: boolean, ...output })
        : z.object({ success: boolean, ...planned, ...z.object(output).partial().shape }),
    listed: ({ operator }) => operator.list_all_tools || mutates === 'sometimes' || !refusalOf(operator, declared),
    async handler(args, call) {
      const operator = new Operator(call.bridge);
      return masked(operator, await respond(declared, operator, args as Args<Input>, call));
    },
    toText: toText && ((result) => toText(result as Fields<Output>)),
    isError: (result) => isObject(result) && result.success === false,
    toFailure: (error) => toEnvelope(name, layer, error),
  };
}

async function respond<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  declared: Declaration<Input, Output>,
  operator: Operator,
  args: Args<Input>,
  call: Call,
): Promise<JsonObject> {
  if (declared.mutates === 'never') admit(operator, declared);
  else if (declared.mutates === 'always' || declared.when(args)) {
    return mutate(operator, declared, args as JsonObject, () => declared.plan(operator, args));
  }
  return { success: true, ...(await declared.read(operator, args, call)) };
}

async function mutate(
  operator: Operator,
  declared: Requirement & { name: string },
  args: JsonObject,
  prepare: () => Change,
): Promise<JsonObject> {
  // hermes_operator_recover says `apply=true` where the others say `dry_run=false`.
  const asked = args.dry_run === false || args.apply === true;
  const dryRun = !asked || operator.settings.apply_mode !== 'direct';
  const attempt = { tool: declared.name, args, dryRun };
  const needsDirect = "Nothing changes until the owner sets operator.apply_mode to direct in the bridge's config.";
  try {
    admit(operator, declared);
    if (dryRun && args.apply === true) throw new BridgeError('policy_denied', 'The mode is dry_run.', needsDirect);
    const { plan, apply } = prepare();
    if (!dryRun && ['workspace', 'owner'].includes(declared.level)) noteWriting(operator.bridge, operator.access.roots);
    const outcome = dryRun ? { plan, ...(asked && { note: needsDirect }) } : await apply();
    const result = { success: true, dry_run: dryRun, ...outcome };
    recordAttempt(operator, { ...attempt, result });
    return result;
  } catch (cause) {
    const error = toBridgeError(cause);
    recordAttempt(operator, { ...attempt, error });
    throw error;
  }
}

function admit({ settings }: Operator, requirement: Requirement): void {
  const refusal = refusalOf(settings, requirement);
  if (refusal) throw refusal;
}

function masked({ mask }: Operator, result: JsonObject): JsonObject {
  return JSON.parse(
    JSON.stringify(result, (_key, value: unknown) => (typeof value === 'string' ? mask(value) : value)),
  );
}
