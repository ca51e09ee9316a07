// `papayu apply` alone, with none of the other commands' code. See launch.ts.
import { createProgram, defineApply, runProgram } from "./program";

const program = createProgram();
defineApply(program);
runProgram(program);
