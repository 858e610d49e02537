import { h } from "./dom.ts";

/** A command, and a button that copies it as it is shown. */
export function commandView(command: string): HTMLElement {
  // A line may end only between words, since a break after a dash would look like a space.
  const words = command.split(/( +)/).map((part) => (part.trim() ? h("span", {}, part) : part));
  const code = h("code", {}, words);
  const said = h("span", { role: "status", class: "quiet" });
  const button = h("button", { type: "button", class: "copy", "aria-label": "Copy the command" }, "Copy");
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      said.textContent = "Copied.";
    } catch {
      // A page that came over plain HTTP has no clipboard.
      said.textContent = "Selected. Copy it with your browser's keys.";
    }
  });
  return h("div", { class: "command" }, code, " ", button, " ", said);
}
