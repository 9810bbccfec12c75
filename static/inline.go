package static

import (
	"fmt"
	"path"
	"regexp"
	"strings"
)

// Styles returns some style sheets, such as "css/base.css", as one.
func Styles(names ...string) (string, error) {
	var all strings.Builder
	for _, name := range names {
		sheet, err := files.ReadFile(name)
		if err != nil {
			return "", err
		}
		all.Write(sheet)
	}
	return asParsed(all.String()), nil
}

// Script returns a module, such as "js/file.js", and all that it imports as one
// script that loads nothing. It knows only the few forms of import and export
// that these files use, and refuses any other.
func Script(entry string) (string, error) {
	l := linker{
		imports: regexp.MustCompile(`(?m)^import (?:(\{[\w, ]+\}) from )?"([^"]+)";$`),
		// In a JSDoc type, a dot follows.
		lateImports: regexp.MustCompile(`\bimport\("([^"]+)"\)([^.])`),
		exports:     regexp.MustCompile(`(?m)^export ((?:async function|function|class|const) (\w+))|\bexport\{(\w+) as (\w+)\};`),
		strays:      regexp.MustCompile(`(?m)^(?:import|export)\b.*|(?i:</script|<!--)`),
		linked:      map[string]bool{},
	}
	l.script.WriteString("const modules = {};\n")
	err := l.add(entry)
	return asParsed(l.script.String()), err
}

// asParsed returns text as a browser reads it from a page, which is what a CSP's hash is of.
func asParsed(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// A linker wraps each module in a function that returns its exports.
type linker struct {
	imports, lateImports, exports, strays *regexp.Regexp

	linked map[string]bool // false while a module's imports are being added
	script strings.Builder
}

func (l *linker) add(name string) error {
	if done, begun := l.linked[name]; done {
		return nil
	} else if begun {
		return fmt.Errorf("%s imports itself, by way of others", name)
	}
	l.linked[name] = false
	source, err := files.ReadFile(name)
	if err != nil {
		return err
	}
	var needed, exported []string
	need := func(relative string) string {
		needed = append(needed, path.Join(path.Dir(name), relative))
		return fmt.Sprintf("modules[%q]", needed[len(needed)-1])
	}
	text := replace(l.imports, asParsed(string(source)), func(found []string) string {
		if module := need(found[2]); found[1] != "" {
			return "const " + found[1] + " = " + module + ";"
		}
		return ""
	})
	text = replace(l.lateImports, text, func(found []string) string { return need(found[1]) + found[2] })
	text = replace(l.exports, text, func(found []string) string {
		if found[1] == "" {
			exported = append(exported, found[4]+": "+found[3])
		} else {
			exported = append(exported, found[2])
		}
		return found[1]
	})
	if stray := l.strays.FindString(text); stray != "" {
		return fmt.Errorf("%s cannot go inside a page, because of %.60q", name, stray)
	}
	for _, module := range needed {
		if err := l.add(module); err != nil {
			return err
		}
	}
	// The licences of other people's files ask to go wherever these do.
	if licence, err := files.ReadFile(strings.TrimSuffix(name, ".mjs") + ".LICENSE"); err == nil {
		fmt.Fprintf(&l.script, "/*\n%s*/\n", licence)
	}
	text, _, _ = strings.Cut(text, "\n//# sourceMappingURL=")
	fmt.Fprintf(&l.script, "modules[%q] = (() => {\n%s\nreturn { %s };\n})();\n", name, text, strings.Join(exported, ", "))
	l.linked[name] = true
	return nil
}

func replace(pattern *regexp.Regexp, text string, with func(found []string) string) string {
	return pattern.ReplaceAllStringFunc(text, func(found string) string { return with(pattern.FindStringSubmatch(found)) })
}
