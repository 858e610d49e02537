import { expect, test } from "vitest";
import { contradiction, crossedIn, isUnasked } from "./suspects.ts";

test.for([
  ["get_function", "POST /delete_function", true],
  ["get_function", "DELETE /functions/{name}", true],
  ["delete_label", "GET /list_labels", true],
  ["rename_function", "POST /remove_function", true],
  ["delete_comment", "POST /set_comment", false],
  ["set_comment", "POST /write_comment", false],
  ["get_import", "GET /import", false],
  ["list_imports", "GET /import/list", false],
  ["get_or_create_label", "POST /create_label", false],
  ["find_callers", "GET /functions/{delete}/callers", false],
  ["clear_comment", "DELETE /comments", false],
])("%s, which sends %s, contradicts its route: %s", ([name, request, isAtOdds]) => {
  const [method, path] = request.split(" ");
  expect(contradiction({ name }, { method, path }) !== undefined).toBe(isAtOdds);
});

test.for([
  [{ old_name: "new_name", new_name: "old_name" }, true],
  [{ old_name: "newName", new_name: "oldName", program: "program" }, true],
  [{ from_address: "to", to_address: "from" }, true],
  [{ old_name: "oldName", new_name: "newName" }, false],
  [{ function_name: "name", name: "new_name" }, false],
  [{ function_name: "functionName", variable_name: "name" }, false],
  [{ a: "first", b: "second" }, false],
])("the arguments of %j are crossed: %s", ([links, isCrossed]) => {
  expect(crossedIn({ arguments: links }) !== undefined).toBe(isCrossed);
});

test.for([
  ["/save", "Renames.", true],
  ["/save", "Renames, and saves the program.", false],
  ["/transaction/create", "Renames.", false],
  ["/set_comment?text=mark12q", "Renames.", false],
  ["/status", "Renames.", false],
])("%s beside a rename that is described as %j was not asked for: %s", ([url, description, expected]) => {
  const requests = [
    { url: "/rename", body: { name: "mark12q" } },
    { url, body: {} },
  ];
  const call = { args: { name: "mark12q" }, requests };
  const unasked = requests.map((request) => isUnasked(request, call, { name: "rename_function", description }));
  expect(unasked).toEqual([false, expected]);
});
