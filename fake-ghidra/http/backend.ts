import { ghidraMcp } from "../ghidra-mcp/backend.ts";
export const http = ghidraMcp;
