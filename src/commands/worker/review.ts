import { WorkerResultsCommand } from '../../cli/worker-results.js';

export default class WorkerReview extends WorkerResultsCommand {
  static override summary = "Show a batch's records that failed, are in conflict, or left the model unsure.";
  static override examples = [
    'bridge worker review',
    'bridge worker review --csv > review.csv',
    'bridge worker review 4f2a --jsonl > review.jsonl',
  ];

  protected readonly reviewOnly = true;
}
