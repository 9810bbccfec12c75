package environ

import (
	"strings"
	"testing"
)

func TestEditFileLeavesNothingOfAValueThatItReplaces(t *testing.T) {
	for text, want := range map[string]string{
		"A=1\r\n\r\nKEY=secret\r\n":            "A=1\nKEY=x\n",
		"\ufeffexport KEY = secret # secret":   "export KEY =x\n",
		"# KEY=secret\nsecret\nA='b c' # note": "A='b c'\n",
		"KEY=\"a\\\"\nsecret=\nsecret\"\nA=1":  "KEY=\"x\"\nA=1\n",
		"KEY='never closed\nB=secret":          "KEY='x'\n",
	} {
		got := EditFile(text, func(name, value string) string {
			if strings.Contains(name, "KEY") {
				return "x"
			}
			return value
		})
		if got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
