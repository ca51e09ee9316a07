export { ScriptedBadge } from "@/app/components/ui/badge";
