// `run` imports this first, so that the thread that finds its files starts up while its other modules load.
import { finderThread } from "../find/file-finder";

finderThread().start();
