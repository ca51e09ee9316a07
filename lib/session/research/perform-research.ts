export { performResearch } from "./research-steps";
