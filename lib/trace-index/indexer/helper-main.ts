// The work of indexing that needs no database. A large folder shares it with a thread that runs this script.
import { serveTasks } from "../../system/thread";
import { readFiles } from "./index-entry";
import { tellSessions } from "./update-sessions";

serveTasks({ readFiles, tellSessions });
