import type { Settings } from "../settings/settings";

/** Starting values for the model settings. None names a model: names go stale, so the server is asked for its own. */
export interface Preset {
  name: string;
  /** Empty where the user supplies it. */
  url: string;
  api: Settings["llm_api"];
  /** Set where the server's own default is too high for exact quotation. */
  temperature?: number;
  /** What OpenTelemetry's conventions call this provider. */
  provider?: string;
  advice: string;
}

const NEEDS_KEY = "Needs an API key.";

export const ANY_URL: Preset = {
  name: "Any URL",
  url: "",
  api: "chat",
  advice: "Any server that speaks one of the three APIs, such as vLLM, Azure or a gateway.",
};

export const PRESETS: readonly Preset[] = [
  { name: "OpenAI", url: "https://api.openai.com/v1", api: "responses", provider: "openai", advice: NEEDS_KEY },
  {
    name: "Anthropic",
    url: "https://api.anthropic.com/v1",
    api: "anthropic",
    provider: "anthropic",
    advice: NEEDS_KEY,
  },
  {
    name: "Gemini",
    url: "https://generativelanguage.googleapis.com/v1beta/openai",
    api: "chat",
    provider: "gcp.gemini",
    advice: "Needs an API key from Google AI Studio.",
  },
  {
    name: "OpenRouter",
    url: "https://openrouter.ai/api/v1",
    api: "chat",
    provider: "openrouter",
    advice: `${NEEDS_KEY} Models are named vendor/model.`,
  },
  {
    name: "Ollama",
    url: "http://127.0.0.1:11434/v1",
    api: "chat",
    temperature: 0.2,
    provider: "ollama",
    advice: "Needs no key. Start it with OLLAMA_CONTEXT_LENGTH=32768 or more: it cuts a longer prompt silently.",
  },
  {
    name: "LM Studio",
    url: "http://127.0.0.1:1234/v1",
    api: "chat",
    provider: "lm_studio",
    advice: "Needs no key. Start its server, and load the model with a context of 32,768 tokens or more.",
  },
  {
    name: "llama.cpp",
    url: "http://127.0.0.1:8080/v1",
    api: "chat",
    provider: "llama_cpp",
    advice: "Needs a key only if llama-server was given --api-key. Start it with -c 32768 or more.",
  },
  ANY_URL,
];

/** The preset whose server `url` points at. */
export function presetFor(url: string): Preset {
  const origin = URL.parse(url)?.origin.replace("//localhost:", "//127.0.0.1:");
  return PRESETS.find((preset) => preset.url !== "" && new URL(preset.url).origin === origin) ?? ANY_URL;
}
