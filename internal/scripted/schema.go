package scripted

import (
	"strings"

	"github.com/tidwall/gjson"
)

// filler is the text for a title, or for any string that a schema demands.
const filler = "A scripted job"

// codeTool is Codex's: it takes JavaScript, from which the shell is reached.
const codeTool = "exec"

// shellTool picks the tool that runs commands, by the names that agents use.
func shellTool(tools map[string]gjson.Result) (name string, ok bool) {
	for _, name := range []string{"Bash", "bash", "run_shell_command", "exec_command", "shell_command", "shell", codeTool} {
		if _, ok := tools[name]; ok {
			return name, true
		}
	}
	return "", false
}

// shellArguments returns arguments that run the command and satisfy the schema.
func shellArguments(schema gjson.Result, command string) object {
	arguments := exampleFields(schema, schema.Get("required"))
	field := "command"
	if schema.Get("properties.cmd").Exists() {
		field = "cmd"
	}
	arguments[field] = command
	if typeOf(schema.Get("properties."+field)) == "array" {
		arguments[field] = []string{"sh", "-c", command}
	}
	return arguments
}

// example returns the plainest value that fits a JSON schema.
func example(schema gjson.Result) any {
	if choice := schema.Get("enum.0"); choice.Exists() {
		return choice.Value()
	}
	if branch := schema.Get("anyOf.0"); branch.Exists() {
		return example(branch)
	}
	switch typeOf(schema) {
	case "string":
		return filler
	case "integer", "number":
		return max(1, schema.Get("minimum").Int())
	case "boolean":
		return false
	case "array":
		return []any{}
	case "null":
		return nil
	}
	if required := schema.Get("required"); required.Exists() {
		return exampleFields(schema, required)
	}
	return exampleFields(schema, schema.Get("properties.@keys"))
}

func exampleFields(schema, names gjson.Result) object {
	fields, properties := object{}, schema.Get("properties").Map()
	for _, name := range names.Array() {
		fields[name.Str] = example(properties[name.Str])
	}
	return fields
}

// typeOf allows for a list of types, and for Gemini's capitals.
func typeOf(schema gjson.Result) string {
	for _, name := range schema.Get("type").Array() {
		return strings.ToLower(name.Str)
	}
	return ""
}
