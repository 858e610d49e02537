import type { AgentName } from "../../cases/format/agent-setup.ts";
import type { AgentRunner } from "./runner.ts";
import { claude } from "./runners/claude.ts";
import { cline } from "./runners/cline.ts";
import { codex } from "./runners/codex.ts";
import { copilot } from "./runners/copilot.ts";
import { gemini } from "./runners/gemini.ts";
import { kimi } from "./runners/kimi.ts";
import { opencode } from "./runners/opencode.ts";
import { qwen } from "./runners/qwen.ts";

export const RUNNERS: Record<AgentName, AgentRunner> = { claude, codex, gemini, opencode, qwen, copilot, kimi, cline };
