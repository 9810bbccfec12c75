package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// allowCaches gives package managers a folder that belongs to the project and
// lasts between runs. The person's own caches stay out: what an agent put there
// would be built into other projects.
func (d *draft) allowCaches() {
	if d.Stage != nil && d.AsOutside && !d.Stage.Mountless {
		d.lendOwnCaches()
		return
	}
	project := d.follow(d.Project).path
	sum := sha256.Sum256([]byte(project))
	caches := filepath.Join(d.folder("XDG_CACHE_HOME", ".cache"), "playhead", "projects", fmt.Sprintf("%s-%x", filepath.Base(project), sum[:6]))
	if d.Project == "" || d.Stage != nil && (d.Stage.Mountless || d.follow(caches).info == nil) {
		caches = d.Scratch
	} else if os.MkdirAll(caches, 0o700) != nil {
		d.note("package caches will not last, since %s cannot be made", caches)
		caches = d.Scratch
	}
	clear(d.seen)
	d.allow(caches, Write)
	for variable, name := range map[string]string{
		"XDG_CACHE_HOME": "xdg", "GOCACHE": "go-build", "GOMODCACHE": "go-mod", "CARGO_HOME": "cargo",
		"npm_config_cache": "npm", "pnpm_config_store_dir": "pnpm", "YARN_CACHE_FOLDER": "yarn", "YARN_GLOBAL_FOLDER": "yarn-berry",
		"BUN_INSTALL_CACHE_DIR": "bun", "DENO_DIR": "deno", "PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv",
		"GRADLE_USER_HOME": "gradle", "NUGET_PACKAGES": "nuget",
	} {
		d.plan.Env[variable] = filepath.Join(caches, name)
	}
	// Maven has no variable for its cache alone.
	d.plan.Env["MAVEN_OPTS"] = d.Env["MAVEN_OPTS"] + " -Dmaven.repo.local=" + filepath.Join(caches, "maven")
}

// lendOwnCaches shows a stage the packages that its recording had, since offline
// it could not fetch them. The settings beside them, which hold logins, stay out.
func (d *draft) lendOwnCaches() {
	cache, cargo, gradle := d.folder("XDG_CACHE_HOME", ".cache"), d.folder("CARGO_HOME", ".cargo"), d.folder("GRADLE_USER_HOME", ".gradle")
	for _, path := range []string{
		cmp.Or(d.Env["GOMODCACHE"], d.folder("GOPATH", "go")+"/pkg/mod"), cmp.Or(d.Env["GOCACHE"], cache+"/go-build"),
		cmp.Or(d.Env["PIP_CACHE_DIR"], cache+"/pip"), cmp.Or(d.Env["UV_CACHE_DIR"], cache+"/uv"), cache + "/opencode", cache + "/ms-playwright",
		d.folder("npm_config_cache", ".npm") + "/_cacache", d.folder("npm_config_cache", ".npm") + "/_npx",
		cargo + "/registry", cargo + "/git", gradle + "/caches", gradle + "/wrapper", d.inHome(".m2/repository"), d.folder("NUGET_PACKAGES", ".nuget/packages"),
	} {
		d.allow(path, Write)
	}
}
