/** Starting values for the model settings. Every server is spoken to in the same way. */
export interface Preset {
  name: string;
  /** Empty where the user supplies it. */
  url: string;
  exampleModel: string;
  /** Set where the server's own default is too high for exact quotation. */
  temperature: number | null;
  advice: string;
}

export const ANY_URL: Preset = {
  name: "Any URL",
  url: "",
  exampleModel: "the name that the server knows",
  temperature: null,
  advice: "Any server with an OpenAI-compatible /chat/completions, such as vLLM, LM Studio or a gateway.",
};

export const PRESETS: readonly Preset[] = [
  {
    name: "OpenAI",
    url: "https://api.openai.com/v1",
    exampleModel: "gpt-4.1",
    temperature: null,
    advice: "Needs an API key. Leave the temperature empty for reasoning models.",
  },
  {
    name: "Anthropic",
    url: "https://api.anthropic.com/v1",
    exampleModel: "claude-sonnet-4-5",
    temperature: null,
    advice: "Needs an API key. This endpoint may ignore the JSON schema; every reply is checked here all the same.",
  },
  {
    name: "OpenRouter",
    url: "https://openrouter.ai/api/v1",
    exampleModel: "openai/gpt-4.1",
    temperature: null,
    advice: "Needs an API key. Models are named vendor/model.",
  },
  {
    name: "Ollama",
    url: "http://127.0.0.1:11434/v1",
    exampleModel: "qwen2.5-coder:14b",
    temperature: 0.2,
    advice: "Needs no key. Start it with OLLAMA_CONTEXT_LENGTH=32768 or more: it cuts a longer prompt silently.",
  },
  {
    name: "llama.cpp",
    url: "http://127.0.0.1:8080/v1",
    exampleModel: "the server's --alias",
    temperature: null,
    advice: "Needs a key only if llama-server was given --api-key. Start it with -c 32768 or more.",
  },
  ANY_URL,
];

/** The preset whose server `url` points at. */
export function presetFor(url: string): Preset {
  const origin = URL.parse(url)?.origin;
  return PRESETS.find((preset) => preset.url !== "" && new URL(preset.url).origin === origin) ?? ANY_URL;
}
