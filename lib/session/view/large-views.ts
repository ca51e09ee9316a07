export { fileJsonInWorker, prepareView } from "../large-steps";
