import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { askAgent, type UserCommand } from "../goldens/replay/command-agent";
import { providerOf } from "../model/endpoint";
import type { ProtocolVersion } from "../protocol/reply";
import { allOf, type Result, refuse, succeed } from "../protocol/result";
import type { Host } from "../runner/host";
import { configuredSource, type ReplySource, replyInput } from "../runner/reply-source";
import { withholdSecrets } from "../secrets/gate";
import { listNamedModels, settingsForModel } from "../settings/named-models";
import { DEFAULT_PROMPT, type NamedPrompt, promptNamed } from "../settings/named-prompts";
import { userEnvironment } from "../workspace/check/user-environment";
import type { Experiment, Variant } from "./experiment";

const MAX_VARIANTS = 24;

/** What the user asks to have tried. Where a list is empty or absent, the settings decide. */
export interface VariantChoices {
  models?: string[];
  agents?: string[];
  /** Each is a saved prompt's name, or a prompt. */
  prompts?: (string | NamedPrompt)[];
  protocols?: ProtocolVersion[];
}

/** Every model and command, with every prompt, under every protocol. A name says only what sets its variant apart. */
export function variantsOf(host: Host, choices: VariantChoices): Result<Variant[]> {
  const { workspace, settings } = host;
  const { models = [], agents = [] } = choices;
  if ([...models, ...agents].some((text) => text.trim() === "" || text.includes("\0"))) {
    return refuse("ERR_BAD_INPUT", "A model's name or a command is empty, or holds a NUL character.");
  }
  const asked = allOf(
    (models.length + agents.length > 0 ? models : [settings.llm_model]).map((name) => replierOf(host, name)),
  );
  if (!asked.ok) return asked;
  const repliers = [...asked.value, ...agents.map((command) => ({ type: "command" as const, command }))];
  const given = choices.prompts?.length ? choices.prompts : [settings.prompt];
  const prompts = allOf(
    given.map((one) => (typeof one === "string" ? promptNamed(one, workspace.home) : succeed(one))),
  );
  if (!prompts.ok) return prompts;
  const protocols = choices.protocols?.length
    ? choices.protocols
    : [settings.protocol_version ?? settings.protocol_default];

  const taken = new Set<string>();
  const variants = repliers.flatMap((replier) =>
    prompts.value.flatMap((prompt) =>
      protocols.map((protocol) => {
        const parts = [
          replier.type === "model" ? replier.given : "agent",
          ...(given.length > 1 ? [prompt.name] : []),
          ...(protocols.length > 1 ? [`v${protocol}`] : []),
        ];
        let name = parts.join("+");
        for (let nth = 2; taken.has(name.toLowerCase()); nth++) name = `${parts.join("+")}~${nth}`;
        taken.add(name.toLowerCase());
        return { name, replier, prompt, protocol };
      }),
    ),
  );
  if (variants.length <= MAX_VARIANTS) return succeed(variants);
  return refuse("ERR_BAD_INPUT", `That makes ${variants.length} variants, and an experiment may have ${MAX_VARIANTS}.`);
}

function replierOf({ workspace, settings }: Host, given: string | null): Result<Variant["replier"]> {
  if (given === null)
    return refuse("ERR_LLM_NOT_CONFIGURED", "There is nobody to ask. Name a model, or a command of your own.");
  const reached = settingsForModel(settings, given, workspace.home);
  if (!reached.ok) return reached;
  const { settings: own, prices } = reached.value;
  const { llm_model: model, llm_temperature: temperature, llm_effort: effort } = own;
  return succeed({ type: "model", given, model, provider: providerOf(own), prices, temperature, effort });
}

/** Where a variant's replies come from today. A name that has come to mean another model would mix two in one column. */
export function sourceOf(host: Host, { name, replier }: Variant, cwd: string): Result<ReplySource> {
  if (replier.type === "command") return succeed(commandSource(replier.command, host, cwd));
  if (replier.type === "script")
    return refuse("ERR_BAD_INPUT", `The variant "${name}" is scripted, and can't be asked again.`);
  const reached = settingsForModel(host.settings, replier.given, host.workspace.home);
  if (!reached.ok) return reached;
  const today = reached.value.settings;
  const { given, model, provider, temperature = today.llm_temperature, effort = today.llm_effort } = replier;
  const source = configuredSource({ ...today, llm_temperature: temperature, llm_effort: effort });
  if (source.credits.model === model && source.credits.provider === provider) return succeed(source);
  const was = `"${given}" was ${model} at ${provider} when this experiment began`;
  return refuse("ERR_BAD_SETTING", `${was}. Set it so again, or start a new experiment.`);
}

/** The experiment with the prices that its models have today, under the same name or else under another. */
export function withTodaysPrices(experiment: Experiment, home: string): Experiment {
  const named = listNamedModels(home);
  const variants = experiment.variants.map((variant) => {
    const { replier } = variant;
    if (replier.type !== "model" || !named.ok) return variant;
    const same = named.value.filter(
      ({ model, url }) => model === replier.model && new URL(url).host === replier.provider,
    );
    const today = same.find(({ name }) => name === replier.given) ?? same.find(({ prices }) => prices);
    return today ? { ...variant, replier: { ...replier, prices: today.prices } } : variant;
  });
  return { ...experiment, variants };
}

/** Whether a stored variant is the one that is asked for. Prices change, and so do the built-in rules with a release. */
export function isSameVariant(stored: Variant, asked: Variant | undefined): boolean {
  const termsOf = ({ name, protocol, prompt, replier }: Variant): unknown[] => [
    ...[name, protocol, prompt.name, prompt.name === DEFAULT_PROMPT.name || prompt.text],
    { ...asked?.replier, ...replier, prices: null },
  ];
  return asked !== undefined && isDeepStrictEqual(termsOf(stored), termsOf(asked));
}

/** It is given what `golden test --agent` gives, and also the prompt, which says what to repair. */
function commandSource(command: string, host: Host, cwd: string): ReplySource {
  return {
    credits: { model: null, provider: "command", scripted: false },
    async reply({ state, prompt, signal }) {
      const files = Object.fromEntries(
        state.context.files.map(({ path, text, secrets }) => [path, secrets ? text : withholdSecrets(text, { path })]),
      );
      const task = { goal: state.start.goal, files, protocol: state.protocol, messages: prompt.messages };
      const reply = await askAgent(commandOf(command, host, cwd, signal), task);
      if (signal?.aborted) return { type: "discard" };
      return reply.ok ? replyInput(state, reply.value) : { type: "no_reply", code: reply.code, message: reply.message };
    },
  };
}

/** Where the project has moved since, and `cwd` with it, the command runs at its root. */
export function commandOf(command: string, host: Host, cwd: string, signal?: AbortSignal): UserCommand {
  const folder = fs.existsSync(cwd) ? cwd : host.workspace.root;
  return { command, cwd: folder, env: userEnvironment(), timeoutSec: host.settings.check_timeout_sec, signal };
}
