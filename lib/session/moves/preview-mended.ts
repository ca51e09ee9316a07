export { previewMendedStep, previewMendedTrace } from "./send-message";
