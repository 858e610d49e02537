import type { Operation } from "../../cases/format/contract.ts";
import { isOfRelease } from "./labels.ts";

/** The body of /mcp/schema. Like the real one, it shows none of the harness's labels. */
export function schemaText(routes: Operation[], extraEntries: unknown[]): string {
  const entries = routes.map(({ path, method, description, category, category_description, params, ...route }) => ({
    path,
    method,
    description,
    category,
    category_description,
    read_only: route.read_only,
    destructive: route.destructive,
    params: params.map(({ aliases, accepts_name, omittable, ...declared }) => ({
      ...declared,
      ...(isOfRelease(route) && { aliases }),
    })),
  }));
  const tools = [...extraEntries, ...entries];
  return JSON.stringify({ tools, count: tools.length });
}

/** The body of /mcp/instance_info. An empty project name makes a nameless instance. */
export function instanceInfoText(project: string, pid: number, port: number | undefined): string {
  return JSON.stringify({
    pid,
    ...(project !== "" && { project, project_path: `/projects/${project}` }),
    programs: [{ name: "sample.elf", path: "/sample.elf", open: true }],
    tcp_port: port ?? -1,
    tools: 1,
  });
}
