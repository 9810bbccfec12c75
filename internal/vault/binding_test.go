package vault

import (
	"strings"
	"testing"
)

func TestWhatABindingCovers(t *testing.T) {
	for _, c := range []struct {
		typed, host, port string
		want              bool
	}{
		{"https://API.example.com/", "api.EXAMPLE.com.", "443", true},
		{"example.com", "example.com", "8443", false},
		{"example.com:08443", "example.com", "8443", true},
		{"example.com", "api.example.com", "443", false},
		{"*.example.com", "a.b.example.com", "443", true},
		{"*.example.com", "example.com", "443", false},
		{"*.example.com", "badexample.com", "443", false},
		{"slack.com", "slac\u212a.com", "443", false}, // the Kelvin sign
		{"[0::1]:8443", "::1", "8443", true},
	} {
		bindings, err := ParseBindings([]string{c.typed}, nil, nil)
		if err != nil || bindings[0].Covers(c.host, c.port) != c.want {
			t.Errorf("%v: %v, %v", c, bindings, err)
		}
	}
}

func TestBadBindingsAreRefusedWithoutQuotingThem(t *testing.T) {
	for _, typed := range []string{"", "*", "*.com", "a.*.com", "*.0.1", "http://a.com", "a.com/hunter2", "a.com:0", "a.com:70000", "u:hunter2@a.com", "a.com?k=hunter2", "a b"} {
		if _, err := ParseBindings([]string{typed}, nil, nil); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("host %q: %v", typed, err)
		}
	}
	for _, typed := range []string{"@acme", "@=a.com", "@a\nb=a.com", "*.a.com", "a.com/${HOME}=x"} {
		if _, err := ParseBindings(nil, []string{typed}, nil); err == nil {
			t.Errorf("registry %q is accepted", typed)
		}
	}
}
