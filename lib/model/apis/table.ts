import type { Settings } from "../../settings/settings";
import { anthropicApi } from "./anthropic";
import { chatApi } from "./chat";
import type { ModelApi } from "./model-api";
import { responsesApi } from "./responses";

export const APIS: Record<Settings["llm_api"], ModelApi> = {
  chat: chatApi,
  anthropic: anthropicApi,
  responses: responsesApi,
};
