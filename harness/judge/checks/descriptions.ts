// Whether a description that a tool takes from the plugin's schema is all there.

import type { Operation } from "../../../cases/format/contract.ts";
import type { Target } from "../../../cases/format/target.ts";
import { argumentIn, argumentSchemas, type ListedTool, type Mapping } from "../../../cases/format/tool-map.ts";
import type { Sighting } from "./check.ts";

/** A server may write words of its own. One that has so much of the plugin's has copied them. */
const TELLING_CHARS = 40;
const HARM = "A description from the plugin is cut short, so the model misses what its end says.";

interface Offer {
  route: Operation;
  name: string;
  tool: ListedTool | undefined;
  mapping: Mapping;
}

export function cutDescriptions({ route, name, tool, mapping }: Offer, { staticTools }: Target): Sighting[] {
  if (!mapping.isDerived || staticTools?.includes(name)) return [];
  const plain = (text: unknown = ""): string => String(text).replace(/\s+/g, " ").trim();
  const offered = argumentSchemas(tool);
  const places = [
    { place: name, given: route.description, shown: tool?.description },
    ...route.params.map((param) => ({
      place: `${name}.${param.name}`,
      given: param.description,
      shown: offered.get(argumentIn(mapping, param.name) ?? "")?.description,
    })),
  ];
  return places.flatMap(({ place, given, shown }) => {
    const [whole, kept] = [plain(given), plain(shown)];
    const isCut = kept.includes(whole.slice(0, TELLING_CHARS)) && !kept.includes(whole.slice(-TELLING_CHARS));
    const expected = `${place}: all ${whole.length} characters`;
    return isCut ? { harm: HARM, tool: name, expected, received: `${place}: only their start` } : [];
  });
}
