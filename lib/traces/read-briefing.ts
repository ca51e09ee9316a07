export { readBriefing } from "./read-input-log";
