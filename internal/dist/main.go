// Dist builds the release archives and their checksums. `make dist` runs it at
// the checkout's root. The same commit and toolchain give the same bytes.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const product = "./cmd/playhead"

func main() {
	out := flag.String("o", "dist", "the folder for the archives")
	targets := flag.String("targets", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64", "the systems to build for")
	flag.Parse()
	log.SetFlags(0)
	if err := release(*out, strings.Split(*targets, ",")); err != nil {
		log.Fatal(err)
	}
}

func release(out string, targets []string) error {
	scratch, err := os.MkdirTemp("", "playhead-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	version, shared, err := sharedFiles(scratch)
	if err = errors.Join(err, os.MkdirAll(out, 0o777)); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range targets {
		name := "playhead_" + version + "_" + strings.ReplaceAll(target, "/", "_")
		log.Print(name)
		own, err := buildFor(target, scratch)
		if err != nil {
			return err
		}
		archive, err := pack(name, append(own, shared...))
		if err = errors.Join(err, os.WriteFile(filepath.Join(out, name+".tar.gz"), archive, 0o666)); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s.tar.gz\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o666)
}

// A file is one entry of an archive.
type file struct {
	name    string
	mode    int64
	content []byte
}

// sharedFiles asks a build for this machine for what all archives have.
func sharedFiles(scratch string) (version string, files []file, err error) {
	binary, manual := filepath.Join(scratch, "native"), filepath.Join(scratch, "man1")
	ask := func(args ...string) (answer []byte) {
		if err == nil {
			answer, err = output(nil, args...)
		}
		return answer
	}
	ask("go", "build", "-trimpath", "-o", binary, product)
	ask(binary, "man", manual)
	for _, shell := range [][2]string{{"bash", "playhead.bash"}, {"zsh", "_playhead"}, {"fish", "playhead.fish"}} {
		files = append(files, file{"completions/" + shell[1], 0o644, ask(binary, "completion", shell[0])})
	}
	var stamp struct{ Version string }
	if text := ask(binary, "version", "--json"); err == nil {
		err = json.Unmarshal(text, &stamp)
	}
	for _, set := range [][2]string{{"", "LICENSE"}, {"", "README.md"}, {"", "SECURITY.md"}, {"docs/", "docs/*"}, {"man/man1/", manual + "/*"}} {
		paths, _ := filepath.Glob(set[1]) // the patterns are well formed
		for _, path := range paths {
			content, failure := os.ReadFile(path)
			files, err = append(files, file{set[0] + filepath.Base(path), 0o644, content}), errors.Join(err, failure)
		}
	}
	return stamp.Version, files, err
}

func buildFor(target, scratch string) ([]file, error) {
	system, processor, _ := strings.Cut(target, "/")
	env, path := []string{"GOOS=" + system, "GOARCH=" + processor}, filepath.Join(scratch, "playhead")
	if _, err := output(env, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, product); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	licences, err := thirdPartyLicences(env)
	return []file{{"playhead", 0o755, binary}, {"THIRD_PARTY_LICENSES", 0o644, licences}}, err
}

func pack(folder string, files []file) ([]byte, error) {
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	w := tar.NewWriter(packer)
	for _, f := range files {
		if err := w.WriteHeader(&tar.Header{Name: folder + "/" + f.name, Mode: f.mode, Size: int64(len(f.content))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), packer.Close())
	return archive.Bytes(), err
}

func output(env []string, args ...string) ([]byte, error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stderr = append(append(os.Environ(), "CGO_ENABLED=0"), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(args, " "), err)
	}
	return out, nil
}
