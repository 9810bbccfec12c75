package environ

import "strings"

// Prepend puts a value at the head of a variable that is a list.
func (e Env) Prepend(name, value, separator string) {
	if e[name] != "" {
		value += separator + e[name]
	}
	e[name] = value
}

// PreloadInNode has each Node program load a CommonJS module before its own.
func (e Env) PreloadInNode(path string) {
	e.Prepend("NODE_OPTIONS", `--require "`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path)+`"`, " ")
}
