package pack

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

// A field that is added to one of trace's types would otherwise join the format unnoticed.
func TestTheSpecificationNamesEveryField(t *testing.T) {
	t.Parallel()
	specification, err := os.ReadFile("../../docs/pack-format.md")
	check(t, err)
	var visit func(reflect.Type)
	visit = func(of reflect.Type) {
		for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
			of = of.Elem()
		}
		for i := 0; of.Kind() == reflect.Struct && of.PkgPath() != "time" && i < of.NumField(); i++ {
			name, _, _ := strings.Cut(of.Field(i).Tag.Get("json"), ",")
			if name != "" && !regexp.MustCompile("[`\"]"+name+"[`\"]").Match(specification) {
				t.Errorf("docs/pack-format.md does not name %s's %q", of, name)
			}
			visit(of.Field(i).Type)
		}
	}
	visit(reflect.TypeFor[runFile]())
	visit(reflect.TypeFor[callLine]())
	visit(reflect.TypeFor[outputLine]())
}
