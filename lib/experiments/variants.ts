import { isDeepStrictEqual } from "node:util";
import { providerOf } from "../model/endpoint";
import type { ProtocolVersion } from "../protocol/reply";
import { type Result, refuse, succeed } from "../protocol/result";
import type { Host } from "../runner/host";
import { configuredSource, type ReplySource } from "../runner/reply-source";
import { listNamedModels, settingsForModel } from "../settings/named-models";
import { DEFAULT_PROMPT, type NamedPrompt, promptNamed } from "../settings/named-prompts";
import type { Experiment, Variant } from "./experiment";
import { commandSource } from "./user-commands";

const MAX_VARIANTS = 24;

/** What the user asks to have tried. Where a list is empty, the settings decide. */
export interface VariantChoices {
  models: string[];
  agents: string[];
  prompts: NamedPrompt[];
  protocols: ProtocolVersion[];
}

/** Every model and command, with every prompt, under every protocol. A name says only what sets its variant apart. */
export function variantsOf(host: Host, choices: VariantChoices): Result<Variant[]> {
  const repliers = repliersOf(host, choices);
  if (!repliers.ok) return repliers;
  const current = choices.prompts.length > 0 ? null : promptNamed(host.settings.prompt, host.workspace.home);
  if (current?.ok === false) return current;
  const prompts = current ? [current.value] : choices.prompts;
  const { protocol_version, protocol_default } = host.settings;
  const protocols = choices.protocols.length > 0 ? choices.protocols : [protocol_version ?? protocol_default];

  const taken = new Set<string>();
  const variants = repliers.value.flatMap((replier) =>
    prompts.flatMap((prompt) =>
      protocols.map((protocol) => {
        const parts = [
          replier.type === "model" ? replier.given : "agent",
          ...(prompts.length > 1 ? [prompt.name] : []),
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

/** Where a variant's replies come from today. A name that has come to mean another model would mix two in one column. */
export function sourceOf(host: Host, { name, replier }: Variant, cwd: string): Result<ReplySource> {
  switch (replier.type) {
    case "command":
      return succeed(commandSource(replier.command, host, cwd));
    case "script":
      return refuse("ERR_BAD_INPUT", `The variant "${name}" is scripted, and can't be asked again.`);
    case "model": {
      const reached = settingsForModel(host.settings, replier.given, host.workspace.home);
      if (!reached.ok) return reached;
      const today = reached.value.settings;
      const { temperature = today.llm_temperature, effort = today.llm_effort } = replier;
      const source = configuredSource({ ...today, llm_temperature: temperature, llm_effort: effort });
      if (source.credits.model === replier.model && source.credits.provider === replier.provider)
        return succeed(source);
      return refuse(
        "ERR_BAD_SETTING",
        `"${replier.given}" was ${replier.model} at ${replier.provider} when this experiment began. Set it so again, or start a new experiment.`,
      );
    }
  }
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

function repliersOf({ workspace, settings }: Host, { models, agents }: VariantChoices): Result<Variant["replier"][]> {
  if ([...models, ...agents].some((text) => text.trim() === "" || text.includes("\0"))) {
    return refuse("ERR_BAD_INPUT", "A model's name or a command is empty, or holds a NUL character.");
  }
  const names = models.length + agents.length > 0 ? models : [settings.llm_model];
  const repliers: Variant["replier"][] = [];
  for (const given of names) {
    if (given === null) {
      return refuse("ERR_LLM_NOT_CONFIGURED", "There is nobody to ask. Name a model, or a command of your own.");
    }
    const reached = settingsForModel(settings, given, workspace.home);
    if (!reached.ok) return reached;
    const { settings: own, prices } = reached.value;
    const { llm_model: model, llm_temperature: temperature, llm_effort: effort } = own;
    repliers.push({ type: "model", given, model, provider: providerOf(own), prices, temperature, effort });
  }
  return succeed([...repliers, ...agents.map((command) => ({ type: "command" as const, command }))]);
}
