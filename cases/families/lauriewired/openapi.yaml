# The HTTP plugin of LaurieWired/GhidraMCP, read from its Java source.
# No handler checks the method: these are the methods that the bridge uses. A failure is also a 200 with plain text. A
# query or form pair with an empty value counts as missing.
openapi: "3.1.0"
info: { title: LaurieWired/GhidraMCP, version: "27f316f80139e2d5dec882519a1bdf4aa46ac04c" }
# The query is decoded, split at & and =, and decoded again. A form is decoded once.
x-query-decoded-twice: true
x-ignores-content-type: true
paths:
  /methods:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200": { description: OK, content: { "text/plain; charset=utf-8": { example: "sample_main\nsample_helper" } } }
  /classes:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200": { description: OK, content: { "text/plain; charset=utf-8": { example: SampleClass } } }
  /segments:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: OK
          content: { "text/plain; charset=utf-8": { example: "sample_text: 00401000 - 00401fff" } }
  /imports:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: OK
          content: { "text/plain; charset=utf-8": { example: "sample_import -> EXTERNAL:00000001" } }
  /exports:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200": { description: OK, content: { "text/plain; charset=utf-8": { example: "sample_export -> 00401200" } } }
  /namespaces:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200": { description: OK, content: { "text/plain; charset=utf-8": { example: sample_namespace } } }
  /data:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: OK
          content: { "text/plain; charset=utf-8": { example: "00402000: sample_counter = 2Ah" } }
  /list_functions:
    get:
      x-effect: read
      responses:
        "200":
          description: OK
          content: { "text/plain; charset=utf-8": { example: "sample_main at 00401000\nsample_helper at 00401100\n" } }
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
          content: { "text/plain; charset=utf-8": { example: '00402010: "sample_greeting"' } }
  /searchFunctions:
    get:
      x-effect: read
      parameters:
        - { name: query, in: query, required: true, schema: { type: string, minLength: 1 } }
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
      responses:
        "200": { description: OK, content: { "text/plain; charset=utf-8": { example: "sample_main @ 00401000" } } }
  /xrefs_to:
    get:
      x-effect: read
      parameters:
        - { $ref: "#/components/parameters/address" }
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
      responses: { "200": { $ref: "#/components/responses/Callers" } }
  /xrefs_from:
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
            text/plain; charset=utf-8: { example: "To 00401100 to function sample_helper [UNCONDITIONAL_CALL]" }
  /function_xrefs:
    get:
      x-effect: read
      parameters:
        - { name: name, in: query, required: true, schema: { type: string, minLength: 1 } }
        - { $ref: "#/components/parameters/offset" }
        - { $ref: "#/components/parameters/limit" }
      responses: { "200": { $ref: "#/components/responses/Callers" } }
  /disassemble_function:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/address" }]
      responses:
        "200":
          description: OK
          content:
            text/plain; charset=utf-8: { example: "00401000: PUSH RBP ; sample_comment\n00401001: MOV RBP,RSP \n" }
  /decompile_function:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/address" }]
      responses: { "200": { $ref: "#/components/responses/Code" } }
  /get_function_by_address:
    get:
      x-effect: read
      parameters: [{ $ref: "#/components/parameters/address" }]
      responses:
        "200":
          description: OK
          content:
            text/plain; charset=utf-8:
              example: |-
                Function: sample_main at 00401000
                Signature: int sample_main(int argc)
                Entry: 00401000
                Body: 00401000 - 0040101f
  /get_current_address:
    get:
      x-effect: read
      responses:
        "200": { description: OK, content: { "text/plain; charset=utf-8": { example: "sample_overlay::00401000" } } }
  /get_current_function:
    get:
      x-effect: read
      responses:
        "200":
          description: OK
          content:
            text/plain; charset=utf-8:
              example: "Function: sample_main at 00401000\nSignature: int sample_main(int argc)"
  /decompile:
    post:
      # The whole body is the name of the function. The bridge sends it with no Content-Type.
      x-effect: read
      requestBody: { required: true, content: { text/plain: { schema: { type: string, minLength: 1 } } } }
      responses: { "200": { $ref: "#/components/responses/Code" } }
  /renameFunction:
    post:
      # Without newName, Ghidra gives the function its default name back.
      x-effect: write
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [oldName]
              properties:
                oldName: { type: string, minLength: 1 }
                newName: { type: string }
      responses:
        "200": { description: OK, content: { "text/plain; charset=utf-8": { example: "Renamed successfully" } } }
  /renameData:
    post:
      # A failure gets the same reply.
      x-effect: write
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [address, newName]
              properties:
                address: { type: string, format: address, minLength: 1 }
                newName: { type: string, minLength: 1 }
      responses:
        "200": { description: OK, content: { "text/plain; charset=utf-8": { example: "Rename data attempted" } } }
  /renameVariable:
    post:
      # Without newName, the variable keeps its name and the reply still reports success.
      x-effect: write
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [functionName, oldName]
              properties:
                functionName: { type: string, minLength: 1 }
                oldName: { type: string, minLength: 1 }
                newName: { type: string }
      responses:
        "200": { description: OK, content: { "text/plain; charset=utf-8": { example: "Variable renamed" } } }
  /rename_function_by_address:
    post:
      x-effect: write
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [function_address, new_name]
              properties:
                function_address: { type: string, format: address, minLength: 1 }
                new_name: { type: string, minLength: 1 }
      responses:
        "200":
          description: OK
          content: { "text/plain; charset=utf-8": { example: "Function renamed successfully" } }
  /set_decompiler_comment:
    post:
      x-effect: write
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [address, comment]
              properties:
                address: { type: string, format: address, minLength: 1 }
                comment: { type: string, minLength: 1 }
      responses: { "200": { $ref: "#/components/responses/CommentSet" } }
  /set_disassembly_comment:
    post:
      x-effect: write
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [address, comment]
              properties:
                address: { type: string, format: address, minLength: 1 }
                comment: { type: string, minLength: 1 }
      responses: { "200": { $ref: "#/components/responses/CommentSet" } }
  /set_function_prototype:
    post:
      # Also replaces the function's plate comment, even when the prototype does not parse.
      x-effect: write
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [function_address, prototype]
              properties:
                function_address: { type: string, format: address, minLength: 1 }
                prototype: { type: string, minLength: 1 }
      responses:
        "200":
          description: OK
          content: { "text/plain; charset=utf-8": { example: "Function prototype set successfully" } }
  /set_local_variable_type:
    post:
      # An unknown type becomes int, or void * if its name starts with P.
      x-effect: write
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [function_address, variable_name, new_type]
              properties:
                function_address: { type: string, format: address, minLength: 1 }
                variable_name: { type: string, minLength: 1 }
                new_type: { type: string, minLength: 1 }
      responses:
        "200":
          description: OK
          content:
            text/plain; charset=utf-8:
              example: |-
                Setting variable type: local_c to int in function at 00401000

                Found type: /int

                Result: Variable type set successfully
components:
  parameters:
    offset: { name: offset, in: query, schema: { type: integer, default: 0 } }
    limit: { name: limit, in: query, schema: { type: integer, default: 100 } }
    address: { name: address, in: query, required: true, schema: { type: string, format: address, minLength: 1 } }
  responses:
    Callers:
      description: OK
      content: { "text/plain; charset=utf-8": { example: "From 00401010 in sample_main [UNCONDITIONAL_CALL]" } }
    Code:
      description: OK
      content: { "text/plain; charset=utf-8": { example: "int sample_main(int argc)\n{\n  return 0;\n}\n" } }
    CommentSet: { description: OK, content: { "text/plain; charset=utf-8": { example: "Comment set successfully" } } }
