export { SaveGoldensButton } from "./save-golden-button";
