# The roles that any case can use. A target may say which operation plays each; otherwise the simplest that fits does.
write:
  description: write
  effect: [write]
  params:
    text: {}
    optional: { required: false, each: true }
other-write:
  description: second write
  effect: [write]
get-write:
  description: write whose method is GET
  effect: [write]
  method: GET
comment:
  description: write with text in its body
  effect: [write]
  params:
    text: { in: [body] }
toggle:
  description: write with a required flag
  effect: [write]
  params:
    flag: { type: [boolean], required: true }

read:
  description: read
  effect: [read]
other-read:
  description: second read
  effect: [read]
lookup:
  description: read that takes a name or an address
  effect: [read]
  params:
    key: { holds: [anything, address] }
search:
  description: read with text in its URL
  effect: [read]
  params:
    text: { in: [query, path] }
    optional: { required: false, each: true }
page:
  description: read with an optional number
  effect: [read]
  params:
    numbers: { type: [integer], required: false, each: true }
filter:
  description: second read with optional numbers or flags
  effect: [read]
  params:
    numbers: { type: [integer], required: false, each: true }
    flags: { type: [boolean], each: true }
by-name:
  description: operation that takes a name in the place of an address
  each: true
  params:
    name: { holds: [address-or-name] }

# No contract shows these, so a target has to name them.
decompile:
  description: read that its target calls a decompile
  chosen: true
timed-decompile:
  description: decompile that takes a timeout
  chosen: true
import:
  description: write that its target calls an import
  chosen: true
documenter:
  description: write that takes structures as text
  chosen: true
signature:
  description: read that its target says shows a function's name and signature
  chosen: true
  params:
    function: { holds: [anything, address] }
labels:
  description: read that its target says shows a function's labels
  chosen: true
  params:
    function: { holds: [anything, address] }
