// The steps that bring stored experiments and their results to today's formats.
import type { Upgrade } from "../system/upgrades";

/** Format 1 only marked a case whose request an earlier one had. That one has the same title. */
const numberRequests: Upgrade = (experiment) => {
  const byTitle = new Map<string, number>();
  const cases = (experiment.cases as { title: string; shares_request?: boolean }[]).map(
    ({ shares_request, ...one }, at) => {
      const request = (shares_request ? byTitle.get(one.title) : undefined) ?? at;
      byTitle.set(one.title, request);
      return { ...one, request };
    },
  );
  return { ...experiment, cases };
};

/** How format 1's messages began where the fault was the model's. */
const BY_MODEL =
  /^The (reply (was cut|passed|ended with "(?!error))|model (spent|declined|gave|reasoned|wrote white)|server declined)/;

/** Format 1 took a reply that was cut off, empty or a refusal for an error. */
const blameModel: Upgrade = (result) => {
  const error = result.error as { code: string; message: string } | null;
  return error && BY_MODEL.test(error.message) ? { ...result, error: null, miss: error.code } : result;
};

export const EXPERIMENT_UPGRADES = [numberRequests];
export const RESULT_UPGRADES = [blameModel];
