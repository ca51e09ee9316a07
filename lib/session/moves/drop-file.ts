export { dropFile } from "./decide";
