// `npm run ensure-installed`: installs the dependencies unless they are in place. The Makefile calls it.
import { installIfNeeded } from "./install.mjs";

installIfNeeded();
