export { writeTrace } from "./recorder";
