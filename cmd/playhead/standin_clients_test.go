//go:build linux

package main

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestGitUsesAStandInAndAsksBeforeItDeletesABranch(t *testing.T) {
	git := testkit.Need(t, "git", "install it")
	repositories := t.TempDir()
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + repositories, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada"}}
	p := newKeptProject(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == keptValue {
			backend.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	if p == nil {
		return
	}
	remote := func(args ...string) string {
		return string(must(exec.Command(git, append([]string{"--git-dir", repositories + "/app.git"}, args...)...).Output())(t))
	}
	remote("init", "--bare", "--initial-branch=main")
	run := p.startShell("--sandbox")
	run.do(`cd /tmp && git clone -q https://api.example.test/app.git && cd app && git -c user.name=Ada -c user.email=ada@example.com commit -qm first --allow-empty`)
	wantEqual(t, "a push with no set-up", run.do("git push -q origin HEAD:refs/heads/main HEAD:refs/heads/old"), "")
	wantText(t, run.do(`git -c credential.helper= ls-remote "https://ada:$TOKEN@api.example.test/app.git"`), "refs/heads/old")

	run.begin("git push -q origin :old")
	id, question := p.awaitQuestion()
	wantText(t, question, "delete refs/heads/old from the repository app.git")
	p.MustRun("deny", id)
	wantText(t, run.await(), "403")
	wantText(t, remote("branch"), "main", "old")
	p.wantNowhere("T0KEN-9f27c1", run.end())
	wantEqual(t, "calls on record", firstRun(t, p.Project).CallCount, 0)
}

func TestNpmInstallsFromAPrivateRegistry(t *testing.T) {
	testkit.Need(t, "npm", "install Node.js")
	const token = "npm_madeUpForTheTest0123456789"
	var tarball string
	p := newKeptProject(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(r.URL.Path, ".tgz"):
			http.ServeFile(w, r, tarball)
		default:
			fmt.Fprint(w, `{"name":"@acme/lib","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":
				{"name":"@acme/lib","version":"1.0.0","dist":{"tarball":"https://npm.example.test/private/lib.tgz"}}}}`)
		}
	})
	if p == nil {
		return
	}
	tarball = p.Temp + "/lib.tgz"
	p.WriteFile(p.Temp+"/package/package.json", `{"name":"@acme/lib","version":"1.0.0"}`)
	must(exec.Command("tar", "-C", p.Temp, "-czf", tarball, "package").Output())(t)
	p.WriteFile("package.json", "{}")
	p.WriteFile(p.Home+"/.npmrc", "@acme:registry=https://npm.example.test/private\n//elsewhere.example.test/:_authToken=a-login-of-the-persons\n")
	p.keep("REGISTRY", token, "--host", "npm.example.test")
	result := p.MustRun("vault", "run", "REGISTRY", "--", "sh", "-c", `cat "$NPM_CONFIG_USERCONFIG"; npm install --fetch-retries=0 --no-audit --no-update-notifier @acme/lib`)
	wantText(t, p.ReadFile("node_modules/@acme/lib/package.json"), "1.0.0")
	p.wantNowhere(token, result.String())
	p.wantNowhere("a-login-of-the-persons", result.String())
}

func TestANodeSDKUsesAStandIn(t *testing.T) {
	testkit.Need(t, "node", "install Node.js")
	modules, err := filepath.EvalSymlinks(filepath.Join(testkit.Root(t), ".tools", "node_modules"))
	if err != nil {
		testkit.Unavailable(t, "the SDKs are not installed: run `make tools`")
	}
	p := newKeptProject(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":%s,"real":%t}`, jsonText(r.Header.Get("Authorization")), r.Header.Get("Authorization") == "Bearer "+keptValue)
	})
	if p == nil {
		return
	}
	trustSettings(p.Project, "[sandbox]\nread = [%q]\n", modules)
	result := p.MustRun("record", "--sandbox", "--", "node", "-e", `
		const OpenAI = require(process.argv[1] + "/openai"), key = process.env.TOKEN
		new OpenAI({apiKey: key, baseURL: "https://api.example.test/v1"}).models.retrieve("m")
			.then(model => console.log(model.real, model.id === "Bearer " + key))`, modules)
	wantEqual(t, "the server got the value, and the SDK the stand-in", result.Stdout, "true true\n")
	p.wantNowhere("T0KEN-9f27c1", result.String())
}
