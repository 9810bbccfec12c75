// Package provider knows the model providers: where they are, and what their
// bytes mean.
//
// [ByHost] says whose host a call goes to, and [Identify] which wire [Format]
// its path speaks. The two are apart because the clouds serve several formats
// each, and gateways serve them under any name. A Format reads requests and
// answers into the nouns of package trace.
//
// Nothing here fails. Bodies arrive cut off, undocumented or malformed, and
// every reader returns what it could read.
package provider

import (
	"path"
	"slices"
	"strings"
)

// A Provider is a company's model service.
type Provider struct {
	Name    string   // anthropic, openai, google, azure, vertex or bedrock
	Hosts   []string // patterns for [MatchHost]
	KeyVars []string // environment variables that hold its credentials
}

// All returns the known providers.
func All() []Provider {
	return []Provider{{
		Name:    "anthropic",
		Hosts:   []string{"api.anthropic.com"},
		KeyVars: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"},
	}, {
		Name:    "openai",
		Hosts:   []string{"api.openai.com", "*.api.openai.com", "chatgpt.com"},
		KeyVars: []string{"OPENAI_API_KEY", "CODEX_API_KEY"},
	}, {
		Name:    "google",
		Hosts:   []string{"generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com"},
		KeyVars: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"},
	}, {
		Name:    "azure",
		Hosts:   []string{"*.openai.azure.com", "*.services.ai.azure.com", "*.cognitiveservices.azure.com"},
		KeyVars: []string{"AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN", "AZURE_API_KEY", "ANTHROPIC_FOUNDRY_API_KEY"},
	}, {
		Name:    "vertex",
		Hosts:   []string{"aiplatform.googleapis.com", "*-aiplatform.googleapis.com", "aiplatform.*.rep.googleapis.com"},
		KeyVars: []string{"GOOGLE_CLOUD_ACCESS_TOKEN", "GOOGLE_VERTEX_API_KEY"},
	}, {
		Name: "bedrock",
		Hosts: []string{
			"bedrock-runtime.*.amazonaws.com", "bedrock-runtime-fips.*.amazonaws.com",
			"bedrock-runtime.*.api.aws", "bedrock-runtime-fips.*.api.aws",
			"bedrock-runtime.*.amazonaws.com.cn", "bedrock-mantle.*.api.aws",
		},
		KeyVars: []string{"AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"},
	}}
}

// ByHost returns the provider that owns a host name, given without a port.
func ByHost(host string) (Provider, bool) {
	// Anyone can name a bucket bedrock-runtime, and S3 then stands where the
	// region would.
	if MatchHost("*.s3*.amazonaws.com", host) || MatchHost("*.s3*.amazonaws.com.cn", host) {
		return Provider{}, false
	}
	for _, p := range All() {
		if slices.ContainsFunc(p.Hosts, func(pattern string) bool { return MatchHost(pattern, host) }) {
			return p, true
		}
	}
	return Provider{}, false
}

// MatchHost reports whether a host name fits a pattern, in which * stands for
// one label or a part of one. Letter case and a trailing dot do not count.
func MatchHost(pattern, host string) bool {
	pattern, host = plainHost(pattern), plainHost(host)
	for {
		want, patternRest, patternGoesOn := strings.Cut(pattern, ".")
		label, hostRest, hostGoesOn := strings.Cut(host, ".")
		if patternGoesOn != hostGoesOn || !matchLabel(want, label) {
			return false
		}
		if !hostGoesOn {
			return true
		}
		pattern, host = patternRest, hostRest
	}
}

// plainHost lowers ASCII letters only: Unicode's rules would turn look-alikes,
// such as the Kelvin sign, into the letters that they imitate.
func plainHost(host string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, strings.TrimSuffix(host, "."))
}

func matchLabel(pattern, label string) bool {
	if label == "" {
		return false
	}
	if !strings.Contains(pattern, "*") {
		return pattern == label
	}
	// A wildcard must not swallow a port, a path or a user's name.
	const labelBytes = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	if label[0] == '-' || strings.Trim(label, labelBytes) != "" || strings.Trim(pattern, labelBytes+"*") != "" {
		return false
	}
	matched, _ := path.Match(pattern, label) // With those bytes, no pattern is malformed.
	return matched
}
