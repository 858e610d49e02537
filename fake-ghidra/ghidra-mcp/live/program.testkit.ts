/**
 * Answers, for `startReplay`, as a plugin would that keeps the changes to the elf64 fixture. `loses` is a route that
 * reports a change and does not make it.
 */
export function keepingChanges({ loses, ignoresDryRun } = {}) {
  const names = { "0x401000": "_start", "0x40100f": "main", "0x401021": "checksum", "0x401035": "count_call" };
  const kept = { comment: "", labels: [], types: [], prototype: "", bookmarks: [] };
  const addressOf = (text) => Object.keys(names).find((address) => address === text || names[address] === text);
  const ofFunction = (text, describe) => (addressOf(text) ? describe(addressOf(text)) : { error: "No such function" });
  const ofSpare = (address, text) => (address === "0x401035" ? text : "");
  const reads = {
    "/list_functions": () => ({ functions: Object.entries(names).map(([address, name]) => ({ name, address })) }),
    "/get_function_by_address": ({ address }) => ofFunction(address, (at) => ({ name: names[at], address: at })),
    "/decompile_function": ({ address }) =>
      ofFunction(address, (at) => ({
        code: `int ${names[at]}${ofSpare(at, kept.prototype.replace(/^[^(]*/, ""))} {}`,
      })),
    "/get_comment": ({ address }) => ({ comment: ofSpare(address, kept.comment) }),
    "/get_function_labels": ({ name, offset = 0 }) => ({ labels: ofSpare(addressOf(name), kept.labels.slice(offset)) }),
    "/list_data_types": ({ limit }) => limit !== "500" && { data_types: kept.types },
    "/list_bookmarks": () => ({ bookmarks: kept.bookmarks }),
  };
  const writes = {
    "/rename_function": ({ old_name, new_name }) => Object.assign(names, { [addressOf(old_name)]: new_name }),
    "/set_comment": ({ comment }) => Object.assign(kept, { comment }),
    "/create_label": ({ name }) => kept.labels.push(name),
    "/delete_label": () => kept.labels.pop(),
    "/create_struct": ({ name }) => kept.types.push(name),
    "/delete_data_type": () => kept.types.pop(),
    "/set_function_prototype": ({ prototype }) => Object.assign(kept, { prototype }),
    "/set_bookmark": ({ comment }) => kept.bookmarks.push(comment),
    "/delete_bookmark": () => kept.bookmarks.pop(),
  };
  return ({ path, query, body }) => {
    if (!writes[path]) return reads[path]?.(query);
    if (path !== loses && (query.dry_run !== "true" || ignoresDryRun)) writes[path](body);
    return { success: true };
  };
}
