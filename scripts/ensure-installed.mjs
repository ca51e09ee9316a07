// `npm run ensure-installed`: installs the dependencies unless they are in place. The Makefile and `npm pack` call it.
import { installIfNeeded } from "./install.mjs";

installIfNeeded();
