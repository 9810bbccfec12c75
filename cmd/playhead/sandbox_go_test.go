//go:build linux && full

package main

import "testing"

// It compiles the standard library, which is slow.
func TestSandboxRunsGoTest(t *testing.T) {
	forEachUser(t, func(_ *testing.T, b *boxedProject) {
		b.need("go")
		b.WriteFile("go.mod", "module example.com/a\n")
		b.WriteFile("a_test.go", "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { t.TempDir() }\n")
		b.inside("go test .")
		b.inside("go test . | grep cached")
	})
}
