export { goldenDigests } from "./catalogue";
