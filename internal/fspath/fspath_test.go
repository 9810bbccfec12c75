package fspath

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAPathIsWithinAFolderOnlyByWholeNames(t *testing.T) {
	for _, c := range []struct {
		folder, path, way string
		within            bool
	}{
		{"/a", "/a", "", true},
		{"/a", "/a/b/c", "b/c", true},
		{"/", "/a", "a", true},
		{"/a", "/a/..b", "..b", true},
		{"/a", "/ab", "", false},
		{"/a/b", "/a", "", false},
		{"", "/a", "", false},
	} {
		if way, within := Below(c.folder, c.path); way != c.way || within != c.within || Within(c.path, c.folder) != c.within {
			t.Errorf("%+v: Below gives %q, %v, and Within %v", c, way, within, Within(c.path, c.folder))
		}
	}
}

func TestLinksAreFollowedAsFarAsThePathExists(t *testing.T) {
	target, link := Resolved(t.TempDir()), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if got, want := Resolved(link+"/not/yet"), target+"/not/yet"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !Same(link, target) || Same(link+"/absent", link+"/absent") {
		t.Error("a link is the same as its target, and what is absent the same as nothing")
	}
}
