export * from "../../agents/json-lines/foreign-edit";
