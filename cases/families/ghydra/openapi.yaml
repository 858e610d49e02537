# The HTTP plugin of starsong-consulting/GhydraMCP, read from its Java source: the routes that its bridge uses.
# Gson binds the bodies. It takes a number or a boolean for a text, a text for an integer or a boolean, and null for a
# missing key. It skips unknown keys.
# Examples leave out id, instance, timestamp, _links and some fields of each result.
openapi: "3.1.0"
info: { title: starsong-consulting/GhydraMCP, version: e944495e2b8a9c9252c821fcef8a04cf751328e4 }
x-ignores-content-type: true
paths:
  /plugin-version:
    get:
      x-effect: read
      responses:
        "200":
          description: OK
          content:
            application/json: { example: { success: true, result: { plugin_version: v3.0.0-rc.1, api_version: 3000 } } }
  /program:
    get:
      x-effect: read
      responses: { "200": { $ref: "#/components/responses/Program" } }
  /program/save:
    post:
      # The body is never read. With all=true, the result is a list of such objects.
      x-effect: write
      parameters: [{ name: all, in: query, schema: { type: boolean, default: false } }]
      requestBody: { content: { application/json: { schema: { type: object, properties: {} } } } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example: { success: true, result: { program: sample.elf, saved: true, detail: saved } }
  /programs:
    get:
      x-effect: read
      parameters:
        - { name: offset, in: query, x-ignored: true, schema: { type: integer } }
        - { name: limit, in: query, x-ignored: true, schema: { type: integer } }
        - { name: project, in: query, x-ignored: true, schema: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: sample.elf, path: /sample.elf, contentType: Program, version: 1, readOnly: false }]
  /programs/current:
    get:
      # No other program can be named here, and none can be deleted.
      x-effect: read
      responses: { "200": { $ref: "#/components/responses/Program" } }
  /programs/current/memory/{address}:
    patch:
      # bytes is always read as hex, after every other character is dropped.
      x-effect: destructive
      parameters: [{ $ref: "#/components/parameters/address" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [bytes]
              properties:
                bytes: { type: [string, number, boolean], minLength: 1 }
                format: { type: [string, number, boolean, "null"], x-ignored: true }
      responses:
        "200":
          description: OK
          content:
            application/json: { example: { success: true, result: { address: "00401000", bytesWritten: 2 } } }
  /project:
    get:
      x-effect: read
      responses: { "200": { $ref: "#/components/responses/Project" } }
  /project/files:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: folder, in: query, schema: { type: string, default: / } }
        - { name: recursive, in: query, schema: { type: boolean, default: true } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: sample.elf, path: /sample.elf, type: file, isProgram: true, isOpen: true }]
                meta: { offset: 0, limit: 100, total: 1, project: sample, folder: /, recursive: true }
  /project/open:
    post:
      # The file becomes the current program of this same instance.
      x-effect: session
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [path]
              properties:
                path: { type: [string, number, boolean], minLength: 1 }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example: { success: true, result: { path: /sample.elf, name: sample.elf, opened: true } }
  /projects:
    get:
      x-effect: read
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: sample_project, location: /sample_projects/, fileCount: 1, folderCount: 0 }]
  /projects/{name}:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/name" }]
      responses: { "200": { $ref: "#/components/responses/Project" } }
  /address:
    get:
      x-effect: read
      responses:
        "200":
          description: OK
          content: { application/json: { example: { success: true, result: { address: "sample_overlay::00401000" } } } }
  /function:
    get:
      x-effect: read
      responses: { "200": { $ref: "#/components/responses/Function" } }
  /functions:
    get:
      # The first of containing_addr, after and before that is given turns off every other filter.
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: name, in: query, schema: { type: string } }
        - { name: name_contains, in: query, schema: { type: string } }
        - { name: name_matches_regex, in: query, schema: { type: string } }
        - { name: is_external, in: query, schema: { type: boolean } }
        - { name: is_thunk, in: query, schema: { type: boolean } }
        - { name: addr_min, in: query, schema: { type: string, format: address } }
        - { name: addr_max, in: query, schema: { type: string, format: address } }
        - { name: containing_addr, in: query, schema: { type: string, format: address } }
        - { name: after, in: query, schema: { type: string, format: address } }
        - { name: before, in: query, schema: { type: string, format: address } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: sample_main, address: "00401000", signature: "int sample_main(int argc)" }]
                meta: { offset: 0, limit: 100, total: 1 }
    post:
      x-effect: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [address]
              properties:
                address: { type: [string, number, boolean], minLength: 1, format: address }
                name: { type: [string, number, boolean, "null"] }
      responses: { "201": { $ref: "#/components/responses/Function" } }
  /functions/{address}:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/address" }]
      responses: { "200": { $ref: "#/components/responses/Function" } }
    patch:
      x-effect: write
      parameters: [{ $ref: "#/components/parameters/address" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: { type: [string, number, boolean, "null"] }
                signature: { type: [string, number, boolean, "null"] }
                comment: { type: [string, number, boolean, "null"] }
      responses: { "200": { $ref: "#/components/responses/Function" } }
    delete:
      x-effect: destructive
      parameters: [{ $ref: "#/components/parameters/address" }]
      responses: { "204": { $ref: "#/components/responses/Deleted" } }
  /functions/{address}/decompile:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/address" }
        - { $ref: "#/components/parameters/timeout" }
        - { $ref: "#/components/parameters/syntax_tree" }
        - { $ref: "#/components/parameters/style" }
        - { $ref: "#/components/parameters/show_constants" }
        - { $ref: "#/components/parameters/start_line" }
        - { $ref: "#/components/parameters/end_line" }
        - { $ref: "#/components/parameters/max_lines" }
      responses: { "200": { $ref: "#/components/responses/Code" } }
  /functions/{address}/disassembly:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/address" }
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
      responses: { "200": { $ref: "#/components/responses/Disassembly" } }
  /functions/{address}/variables:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/address" }]
      responses: { "200": { $ref: "#/components/responses/Variables" } }
  /functions/{address}/variables/{varName}:
    patch:
      x-effect: write
      parameters:
        - { $ref: "#/components/parameters/address" }
        - { name: varName, in: path, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              anyOf: [{ required: [name] }, { required: [data_type] }, { required: [dataType] }]
              properties:
                name: { type: [string, number, boolean, "null"] }
                data_type: { type: [string, number, boolean, "null"] }
                dataType: { type: [string, number, boolean, "null"] }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example: { success: true, result: { function: sample_main, address: "00401000", name: sample_local } }
  /functions/by-name/{name}:
    get:
      # A function named decompile, disassembly or variables cannot be read here: the routes by address match first.
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/name" }]
      responses: { "200": { $ref: "#/components/responses/Function" } }
    patch:
      x-effect: write
      parameters: [{ $ref: "#/components/parameters/name" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: { type: [string, number, boolean, "null"] }
                signature: { type: [string, number, boolean, "null"] }
                comment: { type: [string, number, boolean, "null"] }
      responses: { "200": { $ref: "#/components/responses/Function" } }
    delete:
      x-effect: destructive
      parameters: [{ $ref: "#/components/parameters/name" }]
      responses: { "204": { $ref: "#/components/responses/Deleted" } }
  /functions/by-name/{name}/decompile:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/name" }
        - { $ref: "#/components/parameters/timeout" }
        - { $ref: "#/components/parameters/syntax_tree" }
        - { $ref: "#/components/parameters/style" }
        - { $ref: "#/components/parameters/show_constants" }
        - { $ref: "#/components/parameters/start_line" }
        - { $ref: "#/components/parameters/end_line" }
        - { $ref: "#/components/parameters/max_lines" }
      responses: { "200": { $ref: "#/components/responses/Code" } }
  /functions/by-name/{name}/disassembly:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/name" }
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
      responses: { "200": { $ref: "#/components/responses/Disassembly" } }
  /functions/by-name/{name}/variables:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/name" }]
      responses: { "200": { $ref: "#/components/responses/Variables" } }
  /memory/{address}:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/address" }
        # A length above 4096 becomes 4096.
        - { name: length, in: query, schema: { type: integer, default: 256, minimum: 1 } }
        # Any other format gives bytes, a list of numbers, in place of hex.
        - { name: format, in: query, schema: { type: string, default: hex } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  address: "sample_overlay::00401000"
                  length: 4
                  hex: "554889e5"
                  block: sample_overlay
                  permissions: r-x
  /memory/{address}/disassembly:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/address" }
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ address: "sample_overlay::00401000", bytes: "4889E5", mnemonic: MOV, operands: "RBP, RSP" }]
                meta: { offset: 0, limit: 100, total: 1 }
  /memory/{address}/comments/{type}:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/address" }, { $ref: "#/components/parameters/commentType" }]
      responses: { "200": { $ref: "#/components/responses/Comment" } }
    post:
      # An empty comment is accepted.
      x-effect: write
      parameters: [{ $ref: "#/components/parameters/address" }, { $ref: "#/components/parameters/commentType" }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [comment], properties: { comment: { type: [string, number, boolean] } } }
      responses: { "200": { $ref: "#/components/responses/Comment" } }
  /xrefs:
    get:
      # Needs to_addr or from_addr.
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: to_addr, in: query, schema: { type: string, format: address } }
        - { name: from_addr, in: query, schema: { type: string, format: address } }
        - { name: type, in: query, schema: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  - fromAddress: "00401010"
                    toAddress: "00401100"
                    refType: UNCONDITIONAL_CALL
                    fromFunction: sample_main
                    toFunction: sample_helper
                meta: { offset: 0, limit: 100, total: 1 }
  /data:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: label, in: query, schema: { type: string } }
        - { name: label_contains, in: query, schema: { type: string } }
        - { name: type, in: query, schema: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ address: "00402000", label: sample_counter, dataType: int, value: "0x2a", length: 4 }]
                meta: { offset: 0, limit: 100, total: 1 }
  /data/{address}:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/address" }]
      responses: { "200": { $ref: "#/components/responses/Data" } }
    post:
      # Setting a type, here or by PATCH, first clears the data and instructions in its range.
      x-effect: write
      parameters: [{ $ref: "#/components/parameters/address" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [type]
              properties:
                type: { type: [string, number, boolean], minLength: 1 }
                size: { type: [integer, string, "null"] }
      responses: { "201": { $ref: "#/components/responses/Data" } }
    patch:
      x-effect: write
      parameters: [{ $ref: "#/components/parameters/address" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              anyOf: [{ required: [name] }, { required: [newName] }, { required: [type] }]
              properties:
                name: { type: [string, number, boolean, "null"] }
                newName: { type: [string, number, boolean, "null"] }
                type: { type: [string, number, boolean, "null"] }
      responses: { "200": { $ref: "#/components/responses/DataUpdate" } }
    delete:
      # Clears an instruction too. Unlike the other deletions, it answers with a body.
      x-effect: destructive
      parameters: [{ $ref: "#/components/parameters/address" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  address: "00402000"
                  cleared: data
                  originalType: int
                  length: 4
                  originalName: sample_counter
  /data/{address}/type:
    patch:
      x-effect: write
      parameters: [{ $ref: "#/components/parameters/address" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [type]
              properties:
                type: { type: [string, number, boolean], minLength: 1 }
      responses: { "200": { $ref: "#/components/responses/DataUpdate" } }
  /strings:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: filter, in: query, schema: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ address: "00402010", dataType: string, value: sample_greeting, length: 16 }]
                meta: { offset: 0, limit: 100, total: 1 }
  /scalars:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        # A decimal number, or hex after 0x.
        - { name: value, in: query, required: true, schema: { type: string, minLength: 1 } }
        - { name: in_function, in: query, schema: { type: string } }
        - { name: to_function, in: query, schema: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  - address: "00401008"
                    value: 42
                    hexValue: "0x2a"
                    operandIndex: 1
                    instruction: "MOV EDI,0x2a"
                    inFunction: sample_main
                    toFunction: sample_helper
                meta: { offset: 0, limit: 100, returned: 1, scanTruncated: false }
  /structs:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: category, in: query, schema: { type: string } }
        # With a name, the result is that one struct with its fields.
        - { name: name, in: query, schema: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: sample_struct, size: 4, numFields: 1, category: / }]
                meta: { offset: 0, limit: 100, total: 1 }
    post:
      x-effect: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: { type: [string, number, boolean], minLength: 1 }
                category: { type: [string, number, boolean, "null"] }
                size: { type: [integer, string, "null"], minimum: 0 }
                description: { type: [string, number, boolean, "null"] }
      responses:
        "201":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: { name: sample_struct, size: 1, numFields: 0, category: /, fields: [] }
  /structs/{name}:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/name" }]
      responses: { "200": { $ref: "#/components/responses/Struct" } }
    delete:
      x-effect: destructive
      parameters: [{ $ref: "#/components/parameters/name" }]
      responses: { "204": { $ref: "#/components/responses/Deleted" } }
  /structs/{name}/fields:
    post:
      x-effect: write
      parameters: [{ $ref: "#/components/parameters/name" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              allOf:
                - { anyOf: [{ required: [name] }, { required: [fieldName] }] }
                - { anyOf: [{ required: [type] }, { required: [fieldType] }] }
              properties:
                name: { type: [string, number, boolean], minLength: 1 }
                type: { type: [string, number, boolean], minLength: 1 }
                fieldName: { type: [string, number, boolean, "null"] }
                fieldType: { type: [string, number, boolean, "null"] }
                offset: { type: [integer, string, "null"] }
                comment: { type: [string, number, boolean, "null"] }
      responses: { "200": { $ref: "#/components/responses/Struct" } }
  /structs/{name}/fields/{fieldId}:
    patch:
      x-effect: write
      parameters:
        - { $ref: "#/components/parameters/name" }
        # An offset if it parses as an integer, else the name of a field.
        - { name: fieldId, in: path, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              anyOf:
                - { required: [name] }
                - { required: [type] }
                - { required: [comment] }
                - { required: [newName] }
                - { required: [newType] }
                - { required: [newComment] }
              properties:
                name: { type: [string, number, boolean, "null"] }
                type: { type: [string, number, boolean, "null"] }
                comment: { type: [string, number, boolean, "null"] }
                newName: { type: [string, number, boolean, "null"] }
                newType: { type: [string, number, boolean, "null"] }
                newComment: { type: [string, number, boolean, "null"] }
      responses: { "200": { $ref: "#/components/responses/Struct" } }
  /datatypes:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: category, in: query, schema: { type: string } }
        - { name: name, in: query, schema: { type: string } }
        # A kind other than struct, enum or union is accepted and matches nothing.
        - { name: kind, in: query, schema: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: sample_struct, category: /, length: 4, kind: struct, numComponents: 1 }]
                meta: { offset: 0, limit: 100, total: 1 }
  /datatypes/struct:
    post:
      x-effect: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: { type: [string, number, boolean], minLength: 1 }
                category: { type: [string, number, boolean, "null"], default: / }
                fields:
                  type: [array, "null"]
                  items:
                    type: object
                    required: [type]
                    properties:
                      name: { type: [string, number, boolean, "null"] }
                      type: { type: [string, number, boolean], minLength: 1 }
                      size: { type: [integer, string, "null"], minimum: 1 }
                      offset: { type: [integer, string, "null"] }
                      comment: { type: [string, number, boolean, "null"] }
      responses: { "201": { $ref: "#/components/responses/Struct" } }
  /datatypes/union:
    post:
      x-effect: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: { type: [string, number, boolean], minLength: 1 }
                category: { type: [string, number, boolean, "null"], default: / }
                fields:
                  type: [array, "null"]
                  items:
                    type: object
                    required: [type]
                    properties:
                      name: { type: [string, number, boolean, "null"] }
                      type: { type: [string, number, boolean], minLength: 1 }
                      size: { type: [integer, string, "null"], minimum: 1 }
                      comment: { type: [string, number, boolean, "null"] }
      responses:
        "201":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  name: sample_union
                  category: /
                  length: 4
                  numComponents: 1
                  fields: [{ name: sample_field, type: int, length: 4 }]
  /datatypes/enum:
    post:
      x-effect: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: { type: [string, number, boolean], minLength: 1 }
                size: { type: [integer, string, "null"], default: 4, minimum: 1 }
                category: { type: [string, number, boolean, "null"], default: / }
                values: { type: [object, "null"], additionalProperties: { type: [integer, string] } }
      responses:
        "201":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  name: sample_enum
                  category: /
                  length: 4
                  numValues: 1
                  values: [{ name: SAMPLE_ONE, value: 1 }]
  /classes:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: SampleClass, namespace: default, simpleName: SampleClass }]
                meta: { offset: 0, limit: 100, total: 1 }
  /namespaces:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              example: { success: true, result: [sample_namespace], meta: { offset: 0, limit: 100, total: 1 } }
  /segments:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: name, in: query, schema: { type: string } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  - name: sample_text
                    start: "00401000"
                    end: "00401fff"
                    size: 4096
                    isRead: true
                    isWrite: false
                    isExecute: true
                    isInitialized: true
                meta: { offset: 0, limit: 100, total: 1 }
  /symbols:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: name, in: query, schema: { type: string } }
        - { name: name_contains, in: query, schema: { type: string } }
        - { name: name_matches_regex, in: query, schema: { type: string } }
        - { name: type, in: query, schema: { type: string } }
        - { name: is_external, in: query, schema: { type: boolean } }
        - { name: is_global, in: query, schema: { type: boolean } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: sample_main, address: "00401000", type: Function, isPrimary: true }]
                meta: { offset: 0, limit: 100, total: 1 }
  /symbols/imports:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  - { name: "libc.so.6::sample_import", address: "EXTERNAL:00000001", type: Function, isPrimary: true }
                meta: { offset: 0, limit: 100, total: 1 }
  /symbols/exports:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: sample_export, address: "00401200", type: Function, isPrimary: true }]
                meta: { offset: 0, limit: 100, total: 1 }
  /variables:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
        - { name: search, in: query, schema: { type: string } }
        - { name: global_only, in: query, schema: { type: boolean, default: false } }
        # Any source but decompiler means database.
        - { name: source, in: query, schema: { type: string, default: database } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  - { name: sample_local, address: "Stack[-0xc]:4", type: local, dataType: int, function: sample_main }
                meta: { offset: 0, limit: 100, total_estimate: 1 }
  /analysis/callgraph:
    get:
      # Needs address or name. address wins over name, and depth over max_depth.
      x-effect: read
      parameters:
        - { name: address, in: query, schema: { type: string, format: address } }
        - { name: name, in: query, schema: { type: string } }
        - { name: depth, in: query, schema: { type: integer, default: 2 } }
        - { name: max_depth, in: query, schema: { type: integer, default: 2 } }
        - { name: direction, in: query, schema: { type: string, default: both } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  root: { name: sample_main, address: "00401000", signature: "int sample_main(int argc)" }
                  depth: 2
                  direction: both
                  callers: []
                  callees: [{ function: { name: sample_helper, address: "00401100" } }]
  /analysis/dataflow:
    get:
      x-effect: read
      parameters:
        - { name: address, in: query, required: true, schema: { type: string, format: address, minLength: 1 } }
        - { name: direction, in: query, schema: { type: string, default: forward, enum: [forward, backward] } }
        - { name: max_steps, in: query, schema: { type: integer, default: 50 } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result:
                  start_address: "00401010"
                  direction: forward
                  steps:
                    - index: 0
                      address: "00401010"
                      instruction: "CALL 0x00401100"
                      function: sample_main
                      references: [{ from: "00401010", to: "00401100", type: UNCONDITIONAL_CALL }]
  /analysis/status:
    get:
      x-effect: read
      responses:
        "200":
          description: OK
          content:
            application/json: { example: { success: true, result: { programName: sample.elf, isAnalyzing: false } } }
  /analysis/run:
    post:
      # Only background is read: the keys of the bridge's analysis_options have no effect.
      x-effect: write
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, properties: { background: { type: [boolean, string, "null"], default: true } } }
      responses:
        "200":
          description: OK
          content: { application/json: { example: { success: true, result: { started: true, background: true } } } }
  /scripts:
    get:
      # Both script routes answer 403 unless scripts are enabled.
      x-effect: read
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: [{ name: SampleScript.java, path: /ghidra_scripts/SampleScript.java, category: ghidra_scripts }]
                meta: { count: 1 }
  /scripts/run:
    post:
      # name wins over source. A script that throws is still a 200, with result.success false.
      x-effect: execute
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              anyOf: [{ required: [name] }, { required: [source] }]
              properties:
                name: { type: [string, number, boolean, "null"] }
                source: { type: [string, number, boolean, "null"] }
                args: { type: [array, "null"], items: { type: [string, number, boolean, "null"] } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                success: true
                result: { script: SampleScript.java, output: "sample_output\n", success: true, error: null }
components:
  parameters:
    offset: { name: offset, in: query, schema: { type: integer, default: 0 } }
    limit:
      # A limit below 1 becomes 100, and one above 1000 becomes 1000.
      name: limit
      in: query
      schema: { type: integer, default: 100 }
    address: { name: address, in: path, required: true, schema: { type: string, format: address } }
    name: { name: name, in: path, required: true, schema: { type: string } }
    commentType:
      # The plugin ignores the case of these.
      name: type
      in: path
      required: true
      schema: { type: string, enum: [plate, pre, post, eol, repeatable] }
    timeout: { name: timeout, in: query, schema: { type: integer, default: 60 } }
    syntax_tree: { name: syntax_tree, in: query, x-ignored: true, schema: { type: boolean } }
    style: { name: style, in: query, x-ignored: true, schema: { type: string } }
    show_constants: { name: show_constants, in: query, x-ignored: true, schema: { type: boolean } }
    # The bridge sends these three and cuts the lines itself.
    start_line: { name: start_line, in: query, x-ignored: true, schema: { type: integer } }
    end_line: { name: end_line, in: query, x-ignored: true, schema: { type: integer } }
    max_lines: { name: max_lines, in: query, x-ignored: true, schema: { type: integer } }
  responses:
    Program:
      description: OK
      content:
        application/json:
          example:
            success: true
            result:
              name: sample.elf
              programId: "sample:/sample.elf"
              languageId: "x86:LE:64:default"
              compilerSpecId: gcc
              imageBase: "00400000"
              statistics: { functionCount: 2, symbolCount: 5, memoryBlockCount: 2 }
    Project:
      description: OK
      content:
        application/json:
          example:
            success: true
            result: { name: sample, location: /sample_projects/, fileCount: 1, folderCount: 0 }
    Function:
      description: OK
      content:
        application/json:
          example:
            success: true
            result:
              name: sample_main
              address: "00401000"
              signature: "int sample_main(int argc)"
              returnType: int
              parameters: [{ name: argc, dataType: int, ordinal: 0 }]
    Code:
      description: OK
      content:
        application/json:
          example:
            success: true
            result:
              functionName: sample_main
              functionAddress: "00401000"
              decompilation: "int sample_main(int argc)\n{\n  return 0;\n}\n"
              success: true
              errorMessage: null
    Disassembly:
      description: OK
      content:
        application/json:
          example:
            success: true
            result: [{ address: "sample_overlay::00401000", bytes: "4889E5", mnemonic: MOV, operands: "RBP, RSP" }]
            meta:
              offset: 0
              limit: 100
              total: 1
              function:
                name: sample_main
                address: "sample_overlay::00401000"
                signature: "int sample_main(int argc)"
    Variables:
      description: OK
      content:
        application/json:
          example:
            success: true
            result:
              function: { name: sample_main, address: "00401000" }
              variables:
                - { name: sample_local, type: int, isParameter: false, storage: "Stack[-0xc]:4", source: database }
    Comment:
      description: OK
      content:
        application/json:
          example: { success: true, result: { address: "00401000", comment_type: plate, comment: sample_comment } }
    Data:
      description: OK
      content:
        application/json:
          example:
            success: true
            result: { address: "00402000", label: sample_counter, dataType: int, value: "0x2a", length: 4 }
    DataUpdate:
      description: OK
      content:
        application/json:
          example:
            success: true
            result: { address: "00402000", name: sample_counter, originalName: sample_counter, dataType: int }
    Struct:
      description: OK
      content:
        application/json:
          example:
            success: true
            result:
              name: sample_struct
              size: 4
              numFields: 1
              category: /
              fields: [{ name: sample_field, offset: 0, length: 4, type: int }]
    Deleted: { description: "No content" }
