format: 1
command: [node, server.mjs, ignores-status]
contract: contract
cases: [cases.yaml]
baseline: baseline.yaml
