; Shared with TypeScript, so it has only nodes that both grammars know.

(class_declaration) @class
(function_declaration) @function
(generator_function_declaration) @function
(method_definition) @method

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)] @value) @function
(variable_declarator name: (identifier) @name value: (class) @value) @class
(pair
  key: (_) @name
  value: [(arrow_function) (function_expression) (generator_function)] @value) @method

(assignment_expression
  left: [(identifier) (member_expression)] @name
  right: [(arrow_function) (function_expression) (generator_function)] @value) @function
(assignment_expression left: [(identifier) (member_expression)] @name right: (class) @value) @class
(assignment_expression left: (member_expression) @name right: (object)
  (#match? @name "^[\\w$.]+\\.prototype$")) @class

(export_statement
  "default" @name
  value: [(arrow_function) (function_expression) (generator_function)] @value) @function
(export_statement "default" @name value: (class) @value) @class
(export_statement "default" @name value: [(object) (call_expression)]) @variable

; Jest, Vitest, Mocha, Playwright, tap and Node's own runner: `test.each(rows)("title", () => {})`.
(call_expression
  function: (_) @_runner
  arguments: (arguments
    . [(string) (template_string)] @name [(arrow_function) (function_expression)] @value)
  (#match? @_runner "^((t|Deno)\\.)?[xf]?(describe|test|it|suite|context|specify)(\\.(describe|step|only|skip|todo|fixme|fails|failing|concurrent|parallel|serial|sequential|each|for|skipIf|runIf))*($|[(`<])")) @section

; A function expression with a name of its own, such as a callback.
(arguments [(function_expression name: (_) @name) (generator_function name: (_) @name)] @function)
(return_statement (function_expression name: (_) @name) @function)
(return_statement (class name: (_) @name) @class)
(parenthesized_expression (function_expression name: (_) @name) @function)

(variable_declarator name: (identifier) @name) @variable
(variable_declarator name: (array_pattern (identifier) @name)) @variable
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @name)) @variable
(variable_declarator name: (object_pattern (pair_pattern value: (identifier) @name))) @variable
; `exports.f = f` only passes on what is defined elsewhere.
(assignment_expression
  left: (member_expression) @name right: (_) @_value
  (#match? @name "^(module\\.)?exports\\.[\\w$]+$")
  (#not-match? @_value "^([A-Za-z_$][\\w$.]*$|void 0|exports\\.|require[(])")) @variable
[
  (arrow_function) (function_expression) (generator_function) (class_static_block)
  (for_statement) (for_in_statement) (if_statement) (while_statement) (try_statement)
  (switch_statement)
] @scope

(import_statement) @import
(export_statement source: (_)) @import
(call_expression
  function: [(identifier) (import)] @_called arguments: (arguments . (string))
  (#any-of? @_called "require" "import")) @import
(variable_declarator
  value: [(call_expression) (member_expression) (await_expression)] @_value
  (#match? @_value "^(require|await import)[(].[^()]+.[)][\\w$.]*$")) @import

[(decorator) "export"] @lead
(comment) @comment
(program (if_statement condition: (_) @main
  (#match? @main "require\\.main ===? module|module ===? require\\.main|import\\.meta\\.main")))
