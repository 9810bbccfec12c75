package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// explainLinks names the programs that are links out of a writable folder, and
// lead nowhere inside. They are not followed, since an agent could have made them.
func (d *draft) explainLinks(virtualEnvs []string) error {
	programs := slices.Clone(d.Programs)
	for _, dir := range virtualEnvs {
		programs = append(programs, filepath.Join(dir, "bin", "python"))
	}
	for _, dir := range filepath.SplitList(d.Env["PATH"]) {
		if r := d.follow(dir); filepath.IsAbs(dir) && (d.isShared(r.path) || d.mayBePlanted(r)) {
			entries, _ := os.ReadDir(d.source(r.path))
			for _, entry := range entries {
				if entry.Type()&fs.ModeSymlink != 0 || d.mayBePlanted(r) {
					programs = append(programs, filepath.Join(dir, entry.Name()))
				}
			}
		}
	}
	told := map[string]bool{"": true}
	for _, program := range programs {
		target := d.missingTarget(program)
		folder := d.installationOf(target)
		if told[folder] {
			continue
		}
		told[folder] = true
		fault := fmt.Sprintf("%s leads by a link to %s, which is not in the sandbox", program, target)
		cure := "an agent could have made that link. If it is yours, " + Advice("read", folder)
		if len(d.Programs) > 0 && program == d.Programs[0] {
			return &RefusalError{fault, cure}
		}
		d.note("%s: %s", fault, cure)
	}
	return nil
}

// missingTarget returns the first place on the way to a program that is absent inside, or "".
func (d *draft) missingTarget(program string) string {
	r := d.follow(program)
	if !r.isProgram() || !d.mayBePlanted(r) {
		return ""
	}
	for _, link := range r.links {
		if !d.visible(link.Path) && d.rules[link.Path].Access != Link {
			return link.Path
		}
	}
	if !d.visible(r.path) {
		return r.path
	}
	return ""
}

// installationOf returns what a program is likely to need: the folder above its bin.
func (d *draft) installationOf(program string) string {
	bin := filepath.Dir(program)
	if prefix := filepath.Dir(bin); filepath.Base(bin) == "bin" && !d.isTooWide(prefix) && prefix != d.inHome(".local") {
		return prefix
	}
	return program
}
