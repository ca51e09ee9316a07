export { experimentsFolder } from "./disk-use";
