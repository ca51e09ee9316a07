export { countLines } from "./context";
