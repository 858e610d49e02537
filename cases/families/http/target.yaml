# yaml-language-server: $schema=../../schemas/target.json
# A bridge to any HTTP plugin. It needs an OpenAPI contract, and `${url}` in the server's command or variables.
format: 1
name: http
backend: http
suites: [catalog, routing, arguments, faults, explore]
transports:
  stdio: {}
