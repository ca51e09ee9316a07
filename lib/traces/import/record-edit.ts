export * from "../../agents/json-lines/record-edit";
