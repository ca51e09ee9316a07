export { isLabel } from "./setting-table";
