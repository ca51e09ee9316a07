export { budgetOf } from "./new-run";
