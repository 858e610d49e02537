# yaml-language-server: $schema=../../schemas/target.json
# morluto/rea, which launches a headless Ghidra for each binary that it opens.
format: 1
name: rea
backend: rea
versions: [3.1.0]
startSeconds: 90 # A start takes seconds of CPU, and so more than the usual 20 s on a busy machine.
reference: rea-stand-in
suites: [catalog, routing, arguments, faults, explore, rea]
note: Only a run on REA's own command says anything about REA. The built-in rea-stand-in is not REA.
env:
  GHIDRA_INSTALL_DIR: ${ghidra}
  JAVA_HOME: ${java}
transports:
  stdio: {}
connectedBy: [/launch]
connect:
  - call: open_binary
    args: { path: "${binary}", provider_id: ghidra }
  - call: list_documents # Opening launches nothing. The first query does.
roles: # REA limits its numbers and patterns, and a role takes only a free value unless it is named.
  page: { route: /list_procedures, params: { numbers: offset } }
  filter: { route: /search_strings, params: { numbers: offset } }
  search: { route: /search_procedures, params: { text: pattern } }
housekeeping: [/launch, /ping, /shutdown]
