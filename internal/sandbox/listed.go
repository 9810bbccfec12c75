package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/playhead/playhead/internal/fspath"
)

// allowListed adds what the settings ask for, and returns where that is.
func (d *draft) allowListed() (paths []string, err error) {
	for _, path := range d.Write {
		if err := d.provideListed(path); err != nil {
			return nil, err
		}
	}
	return slices.Concat(d.allowList("write", d.Write, Write), d.allowList("read", d.Read, Read)), nil
}

// provideListed makes a folder to be written, if it is absent. Else the agent
// would make it in its own empty home, and the output would end with the run.
func (d *draft) provideListed(path string) error {
	r := d.follow(path)
	switch {
	case r.info != nil, d.writable(r.path), d.isSecret(r.path):
		return nil
	case d.mayBePlanted(r):
		return &RefusalError{
			fmt.Sprintf("[sandbox] write lists %s, which is absent, and behind a link that an agent could have made", path),
			"if the link is yours, list the place that it leads to: " + r.path,
		}
	}
	if d.Stage != nil {
		d.private(path)
		return nil
	}
	if err := os.MkdirAll(r.path, 0o777); err != nil {
		return &RefusalError{fmt.Sprintf("[sandbox] write lists %s, which is absent: %v", path, err), "make it, or take it off the list"}
	}
	clear(d.seen)
	d.note("made the folder %s, which [sandbox] write lists", path)
	return nil
}

func (d *draft) allowList(key string, listed []string, access Access) (paths []string) {
	for _, path := range listed {
		var cause string
		switch r := d.follow(path); {
		case d.isSecret(r.path):
			cause = "it is a place for credentials or playhead's own files, which stay hidden whatever is listed"
		case d.allow(path, access):
			paths = append(paths, r.path)
		case d.writable(r.path), d.rules[r.path].Access == Private && access == Write, r.info != nil && access == Read && d.visible(r.path): // the agent has it anyway
		case r.info == nil:
			cause = "it does not exist"
		case r.path == "/":
			cause = "it is the root"
		case r.info.Mode()&fs.ModeSocket != 0:
			cause = "it is a socket"
		default:
			cause = "it leads to " + r.path + " by a link that an agent could have made. If the link is yours, list that place"
		}
		if cause != "" {
			d.note("[sandbox] %s lists %s, which is left out: %s", key, path, cause)
		}
	}
	return paths
}

func (d *draft) isListed(path string) bool {
	return slices.ContainsFunc(d.Write, func(folder string) bool { return fspath.Within(path, d.follow(folder).path) })
}
