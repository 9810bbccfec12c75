package workflow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/playhead/playhead/internal/termtext"
)

const mostContext = 200 // paths

func isPattern(entry string) bool { return strings.ContainsAny(entry, "*?[{") }

// checkContextPattern finds what the words alone show to be wrong.
func checkContextPattern(entry string) error {
	switch {
	case !filepath.IsLocal(entry):
		return fmt.Errorf("%q is not inside the repository: give a path from its top", entry)
	case !doublestar.ValidatePattern(entry):
		return fmt.Errorf("%q is no pattern: check its brackets", entry)
	case looksSecret(entry):
		return fmt.Errorf("%q looks like a secret, so it cannot be context", entry)
	}
	return nil
}

// looksSecret goes by names alone, so a secret in a file of another name passes.
func looksSecret(file string) bool {
	file = strings.ToLower(filepath.Clean(file))
	name := path.Base(file)
	matches := func(name, patterns string) bool {
		return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
	}
	if privatePart(file) != "" || slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool { return matches(part, ".ssh .aws .gnupg .kube .docker") }) {
		return true
	}
	return !matches(name, "*.{example,sample,template,dist,pub}") && matches(name, `.env .env[.-]* *.env .envrc .netrc .npmrc .pypirc .pgpass .htpasswd
		.git-credentials id_{rsa,dsa,ecdsa,ed25519}* *.{pem,key,p12,pfx,jks,keystore,kdbx,ppk,tfstate,tfvars}
		{,.}{credentials,secret,secrets}{,.json,.yml,.yaml,.toml,.ini,.txt} service{-,_}account*.json`)
}

// resolveContext returns a path from the top of the repository, with ".." and
// links resolved. With [fs.ErrNotExist] it returns the path all the same.
func resolveContext(top, entry string) (string, error) {
	top, err := filepath.EvalSymlinks(top)
	if err != nil {
		return "", err
	}
	whole := entry
	if !filepath.IsAbs(entry) {
		whole = top + "/" + entry // not cleaned: what ".." means depends on the links before it
	}
	target, absent := filepath.EvalSymlinks(whole)
	if absent != nil {
		target = filepath.Clean(whole)
	}
	inside, _ := filepath.Rel(top, target) // both are absolute
	switch {
	case !filepath.IsLocal(inside):
		return "", fmt.Errorf("%q leads outside the repository, so it cannot be context", entry)
	case looksSecret(inside) || looksSecret(path.Base(entry)):
		return "", fmt.Errorf("%q looks like a secret, or leads to one, so it cannot be context", entry)
	case strings.ContainsFunc(inside, termtext.Unsafe):
		return "", fmt.Errorf("%q has a control character in its name, so it cannot be context", entry)
	case absent != nil:
		return inside, fmt.Errorf("%q cannot be context: %w", entry, fs.ErrNotExist)
	}
	return inside, nil
}

// gatherContext resolves the workflow's context, and then the request's.
func (p *Plan) gatherContext() error {
	w, top := p.workflow, p.Spec.Dir
	for _, entry := range w.Context {
		if isPattern(entry) {
			p.gatherMatches(entry)
			continue
		}
		inside, err := resolveContext(top, entry)
		if errors.Is(err, fs.ErrNotExist) && len(w.Before) > 0 {
			p.awaited = append(p.awaited, entry)
		} else if err != nil {
			return w.mistake("context", err)
		}
		p.addContext(inside)
	}
	for _, entry := range p.Context {
		inside, err := resolveContext(top, entry)
		if err != nil {
			return err
		}
		p.addContext(inside)
	}
	if len(p.context) > mostContext {
		return w.mistake("context", fmt.Errorf("it comes to %d paths, and %d is the most: name their folders", len(p.context), mostContext))
	}
	return nil
}

// gatherMatches leaves out what is refused, since nobody has asked for that very file.
func (p *Plan) gatherMatches(pattern string) {
	matches, _ := doublestar.Glob(os.DirFS(p.Spec.Dir), path.Clean(pattern), doublestar.WithNoFollow()) // it has been validated
	slices.Sort(matches)
	for _, match := range matches {
		if inside, err := resolveContext(p.Spec.Dir, match); err == nil {
			p.addContext(inside)
		} else if privatePart(match) == "" {
			p.notef("left out: %v", err)
		}
	}
}

func (p *Plan) addContext(inside string) {
	if !slices.Contains(p.context, inside) {
		p.context = append(p.context, inside)
	}
}

// checkAwaited looks again at the context that the steps before the agent were to make.
func (p *Plan) checkAwaited() error {
	for _, entry := range p.awaited {
		if _, err := resolveContext(p.Spec.Dir, entry); err != nil {
			return p.workflow.mistake("context", err)
		}
	}
	return nil
}
