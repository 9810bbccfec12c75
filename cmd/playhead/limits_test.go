package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// A limit is written as [16 MiB](../FILE.go "NAME").
var limitPattern = regexp.MustCompile(`\[([^]]+)\]\((\S+\.go) "(\w+)"\)`)

// asArithmetic turns a figure of the docs, or a constant's expression, into one that needs no imports.
var asArithmetic = strings.NewReplacer(",", "", " KiB", "<<10", " MiB", "<<20", " GiB", "<<30",
	" minutes", "*60", " minute", "*60", " hours", "*3600", " hour", "*3600", "time.Minute", "60", "time.Hour", "3600")

func TestTheTableOfLimitsAgreesWithTheCode(t *testing.T) {
	docs := filepath.Join(testkit.Root(t), "docs")
	limits := limitPattern.FindAllStringSubmatch(string(must(os.ReadFile(docs+"/limits.md"))(t)), -1)
	if len(limits) == 0 {
		t.Fatal("the table names no constant")
	}
	for _, limit := range limits {
		figure, file, name := limit[1], filepath.Join(docs, limit[2]), limit[3]
		values := valuesOf(must(parser.ParseFile(token.NewFileSet(), file, nil, 0))(t), name)
		if !slices.ContainsFunc(values, func(value string) bool {
			equal, err := types.Eval(token.NewFileSet(), nil, token.NoPos, asArithmetic.Replace(fmt.Sprint(figure, " == ", value)))
			return err == nil && equal.Value.String() == "true"
		}) {
			t.Errorf("docs/limits.md says %s, but %s in %s is %q", figure, name, file, values)
		}
	}
}

// valuesOf returns the expression of each declaration of a name, in functions too.
func valuesOf(file *ast.File, name string) (values []string) {
	for node := range ast.Preorder(file) {
		if spec, declares := node.(*ast.ValueSpec); declares {
			for i, value := range spec.Values {
				if spec.Names[i].Name == name {
					values = append(values, types.ExprString(value))
				}
			}
		}
	}
	return values
}
