// Ends a failed run with one line for each failure. One long diff can push every other name out of a log's tail.
import { relative } from 'node:path';

const MAX_MESSAGE_CHARS = 400;

export default class FailuresReporter {
  onTestRunEnd(modules) {
    for (const module of modules) {
      const file = relative(process.cwd(), module.moduleId);
      for (const suite of [module, ...module.children.allSuites()]) report(file, suite.errors());
      for (const test of module.children.allTests('failed')) report(`${file} > ${test.fullName}`, test.result().errors);
    }
  }
}

function report(name, errors) {
  for (const { message, stacks = [] } of errors) {
    const place = stacks.find(({ file }) => file.endsWith('.test.ts'));
    console.error(`Failed: ${name}${place ? ` (line ${place.line})` : ''}\n  ${message.slice(0, MAX_MESSAGE_CHARS)}`);
  }
}
