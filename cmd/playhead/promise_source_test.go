package main

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/playhead/playhead/internal/testkit"
)

const modulePath = "github.com/playhead/playhead/"

// addSource reads the rest of the surface from the types, so that a field counts even if no test happens to fill it.
func (s surface) addSource(t *testing.T) {
	t.Helper()
	load := func(module string, patterns ...string) []*packages.Package {
		const mode = packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
		return must(packages.Load(&packages.Config{Dir: filepath.Join(testkit.Root(t), module), Mode: mode}, patterns...))(t)
	}
	loaded := append(load("sdk/go", "./..."), load(".", "./cmd/playhead", "./server", "./store", "./pty", "./csp", "./static", "./ui", "./sdk/...",
		"./internal/config", "./internal/action", "./internal/webhook")...)
	if packages.PrintErrors(loaded) > 0 {
		t.Fatal("the source does not compile")
	}
	for _, p := range loaded {
		switch name := strings.TrimPrefix(p.PkgPath, modulePath); name {
		case "cmd/playhead":
			s.addJSON(p, "printJSON", "json")
		case "internal/config":
			s.addShape("setting", "", "toml", p.Types.Scope().Lookup("file").Type(), nil)
		case "internal/action":
			s.addShape("action-field", "", "json", p.Types.Scope().Lookup("Fields").Type(), nil)
		case "internal/webhook":
			s.addRoutes(p, "inbound-route")
			s.addServices(p)
		case "server":
			s.addJSON(p, "writeJSON", "api-json")
			s.addRoutes(p, "route")
			fallthrough
		default:
			s.addExports(name, p.Types)
		}
	}
}

// eachCall visits the calls of named functions, with the function that each stands in.
func eachCall(p *packages.Package, visit func(within *ast.FuncDecl, callee string, args []ast.Expr)) {
	for _, file := range p.Syntax {
		for _, declaration := range file.Decls {
			within, isFunction := declaration.(*ast.FuncDecl)
			for node := range ast.Preorder(declaration) {
				if call, ok := node.(*ast.CallExpr); ok && isFunction {
					if callee := typeutil.Callee(p.TypesInfo, call); callee != nil {
						visit(within, callee.Name(), call.Args)
					}
				}
			}
		}
	}
}

func constantText(p *packages.Package, e ast.Expr) (string, bool) {
	if value := p.TypesInfo.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// addRoutes takes every constant that is given to a function and looks like a pattern of net/http's.
func (s surface) addRoutes(p *packages.Package, kind string) {
	eachCall(p, func(_ *ast.FuncDecl, callee string, args []ast.Expr) {
		if len(args) == 0 {
			return
		}
		text, _ := constantText(p, args[0])
		if method, _, ok := strings.Cut(text, " /"); ok && slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}, method) {
			s.add(kind, text)
		} else if callee == "page" && text != "" {
			s.add(kind, "GET", text)
		}
	})
}

// addServices adds the route that the second listener has for each kind of integration that it knows.
func (s surface) addServices(p *packages.Package) {
	for _, used := range p.TypesInfo.Uses {
		if kind, ok := used.(*types.Const); ok && strings.HasSuffix(kind.Type().String(), "integration.Kind") {
			s.add("inbound-route", "POST /"+constant.StringVal(kind.Val()))
		}
	}
}

// addJSON takes what reaches a printer, also by way of a function that only hands it on.
// Each shape goes by the first word of its file's name, which is that of its command or its routes.
func (s surface) addJSON(p *packages.Package, printer, kind string) {
	printers := map[string]int{printer: -1} // the place of the argument; -1 for the last
	for known := 0; known < len(printers); {
		known = len(printers)
		eachCall(p, func(within *ast.FuncDecl, callee string, args []ast.Expr) {
			place, prints := printers[callee]
			if !prints {
				return
			}
			value := args[(place+len(args))%len(args)]
			if name, ok := value.(*ast.Ident); ok && types.IsInterface(p.TypesInfo.TypeOf(value)) {
				parameters := slices.Collect(p.TypesInfo.Defs[within.Name].(*types.Func).Signature().Params().Variables())
				if i := slices.IndexFunc(parameters, func(v *types.Var) bool { return v == p.TypesInfo.Uses[name] }); i >= 0 {
					printers[within.Name.Name] = i
				}
				return
			}
			topic, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(p.Fset.File(value.Pos()).Name()), ".go"), "_")
			s.addValue(p, kind+" "+topic, value)
		})
	}
}

func (s surface) addValue(p *packages.Package, kind string, value ast.Expr) {
	literal, _ := value.(*ast.CompositeLit)
	if _, isMap := p.TypesInfo.TypeOf(value).Underlying().(*types.Map); !isMap || literal == nil {
		s.addShape(kind, "", "json", p.TypesInfo.TypeOf(value), nil)
		return
	}
	for _, element := range literal.Elts {
		pair := element.(*ast.KeyValueExpr)
		if key, ok := constantText(p, pair.Key); ok {
			s.addShape(kind, "."+key, "json", p.TypesInfo.TypeOf(pair.Value), nil)
		}
	}
}

// addShape adds the path and kind of each value that t is encoded as.
func (s surface) addShape(kind, path, tag string, t types.Type, above []types.Type) {
	if hasMethod(t, "MarshalText") {
		s.add(kind, path, "string")
		return
	}
	if hasMethod(t, "MarshalJSON") || slices.Contains(above, t) {
		s.add(kind, path, "any")
		return
	}
	above = append(above, t)
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		s.addShape(kind, path, tag, t.Elem(), above)
	case *types.Slice:
		s.addShape(kind, path+"[]", tag, t.Elem(), above)
	case *types.Map:
		s.addShape(kind, path+".*", tag, t.Elem(), above)
	case *types.Struct:
		for i := range t.NumFields() {
			name, _, _ := strings.Cut(reflect.StructTag(t.Tag(i)).Get(tag), ",")
			if field := t.Field(i); field.Embedded() && name == "" {
				s.addShape(kind, path, tag, field.Type(), above)
			} else if field.Exported() && name != "-" {
				s.addShape(kind, path+"."+cmp.Or(name, field.Name()), tag, field.Type(), above)
			}
		}
	case *types.Basic:
		if t.Info()&types.IsNumeric != 0 {
			s.add(kind, path, "number")
		} else {
			s.add(kind, path, types.Default(t).String())
		}
	default:
		s.add(kind, path, "any")
	}
}

func hasMethod(t types.Type, name string) bool {
	found, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return found != nil
}

func (s surface) addExports(name string, p *types.Package) {
	for _, member := range p.Scope().Names() {
		object := p.Scope().Lookup(member)
		if !object.Exported() {
			continue
		}
		s.add("go", name+"."+member)
		named, ok := object.Type().(*types.Named)
		if _, isType := object.(*types.TypeName); !ok || !isType {
			continue
		}
		var parts []types.Object
		for method := range named.Methods() {
			parts = append(parts, method)
		}
		if fields, ok := named.Underlying().(*types.Struct); ok {
			for field := range fields.Fields() {
				parts = append(parts, field)
			}
		}
		for _, part := range parts {
			if part.Exported() {
				s.add("go", name+"."+member+"."+part.Name())
			}
		}
	}
}
