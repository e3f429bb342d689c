import { WorkerResultsCommand } from '../../cli/worker-results.js';

export default class WorkerResults extends WorkerResultsCommand {
  static override summary = "Show or export a batch's results, also while it runs.";
  static override examples = [
    'bridge worker results --label audio',
    'bridge worker results --csv > all.csv',
    'bridge worker results 4f2a --jsonl > all.jsonl',
  ];

  protected readonly reviewOnly = false;
}
