package redact

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// builtIn returns the patterns of a rule that has a name.
func builtIn(name string) []*pattern {
	switch name {
	case "email":
		return emails()
	case "uuid":
		return uuids()
	case "secrets":
		return secrets()
	}
	return nil
}

func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func emails() []*pattern {
	const letter = `\p{Latin}\p{Cyrillic}\p{Greek}` // scripts that put spaces around an address
	return []*pattern{{
		kind: emailValue, keywords: []string{"@"}, inWord: len("a@b.cc"),
		regexp: lazily(`[\w` + letter + `][\w.+` + letter + `-]*(?:'[\w.+-]+)?@(?:[\d` + letter + `-]+\.)+(?:xn--[a-z\d-]+|[` + letter + `]{2,})`),
		accept: func(text string) bool { // not logo@2x.png
			return !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}, path.Ext(text))
		},
	}}
}

func uuids() []*pattern {
	return []*pattern{{
		kind: uuidValue, keywords: []string{"-"}, inWord: 36,
		regexp: lazily(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`),
	}}
}

// secrets are the shapes of keys. They ask for less than the real lengths, as a
// key that has been cut short is still most of a key.
func secrets() []*pattern {
	key := func(name, expression string, keywords ...string) *pattern {
		return &pattern{kind: secretValue, name: name, regexp: lazily(expression), keywords: keywords, inWord: 16}
	}
	after := func(name, expression string, keywords ...string) *pattern {
		return &pattern{kind: secretValue, name: name, regexp: lazily(expression), keywords: keywords, anyCase: true, group: 1, accept: looksMadeUp}
	}
	plainKey := key("API key", `\bsk-[\w-]{20,}`, "sk-")
	plainKey.accept = looksMadeUp
	password := after("password in a URL", `://[^\s:/@]*:([^\s/@$<{%*][^\s/@]{2,})@`, "://")
	password.inWord, password.anyCase, password.accept = len("://:abc@"), false, func(text string) bool { return !strings.Contains(text, "[playhead:") }
	return []*pattern{
		key("Anthropic key", `sk-ant-[\w-]{16,}`, "sk-ant-"),
		key("OpenAI key", `sk-(?:proj|svcacct|admin)-[\w-]{16,}`, "sk-"),
		plainKey,
		key("Google key", `AIza[\w-]{30,}|ya29\.[\w.-]{20,}[\w-]|GOCSPX-[\w-]{20,}`, "AIza", "ya29.", "GOCSPX-"),
		key("AWS key id", `(?:AKIA|ASIA)[A-Z\d]{16}[A-Z\d]*\b`, "AKIA", "ASIA"),
		key("Bedrock key", `(?:ABSK|bedrock-api-key-)[A-Za-z\d+/]{60,}=*`, "ABSK", "bedrock-api-key-"),
		key("GitHub token", `gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
		key("GitLab token", `gl(?:pat|dt|rt)-[\w-]{20,}(?:\.\w{2}\.\w+)?`, "glpat-", "gldt-", "glrt-"),
		key("Slack token", `(?:xox[abeoprs]|xapp)-[A-Za-z\d-]{10,}`, "xox", "xapp-"),
		key("Stripe key", `[sr]k_(?:live|test)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d+/]{24,}=*`, "k_live_", "k_test_", "whsec_"),
		key("package registry token", `npm_[A-Za-z\d]{30,}|pypi-AgE[\w-]{40,}|dckr_pat_[\w-]{20,}`, "npm_", "pypi-AgE", "dckr_pat_"),
		key("model host's key", `(?:hf_|gsk_|xai-|pplx-|r8_)[A-Za-z\d]{30,}`, "hf_", "gsk_", "xai-", "pplx-", "r8_"),
		key("SendGrid key", `SG\.[\w-]{16,}\.[\w-]{16,}`, "SG."),
		key("age key", `AGE-SECRET-KEY-1[A-Z\d]{40,}`, "AGE-SECRET-KEY-1"),
		key("JSON web token", `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`, ".eyJ"),
		key("webhook URL", `hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{20,}|discord(?:app)?\.com/api/webhooks/\d+/[\w-]{20,}`, "hooks.slack.com/", "/api/webhooks/"),
		{
			// Tools number the lines that they show, and may show only the first ones.
			kind: secretValue, name: "private key", keywords: []string{"PRIVATE KEY"},
			regexp: lazily(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:(?s:.{0,200}?)[A-Za-z\d+/=]{40,})+(?:(?s:.{0,200}?)-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)?`),
		},
		password,
		after("AWS secret key", `(?i)(?:secret_?access_?key|aws_session_token)["']?\s*[:= ]\s*["']?([a-z\d+/]{40,}=*)`, "access_key", "accesskey", "aws_session_token"),
		after("Azure key", `(?i)(?:AccountKey|SharedAccessKey)=([a-z\d+/]{40,}=*)`, "accountkey=", "sharedaccesskey="),
		after("authorization header", `(?i)authorization["']?\s*[:=]\s*["']?(?:bearer|basic|token) ([\w.~+/-]{16,}=*)`, "authorization"),
	}
}

// warnings are the patterns of what should not remain, whatever the rules.
func warnings() []*pattern {
	all := secrets()
	for _, p := range all {
		p.rule.Pattern = "secrets"
	}
	all = append(all, &pattern{
		kind: secretValue, name: "value that is named as a secret", group: 1, entropy: 3.5, accept: looksMadeUp, anyCase: true,
		keywords: []string{"password", "passwd", "secret", "api_key", "api-key", "apikey", "_token"},
		regexp:   lazily(`(?i)(?:password|passwd|secret|secret_key|api[_-]?key|[a-z]_token)["']?\s*[:=]\s*["']?([\w+/~!#-]{16,}=*)`),
	})
	for _, p := range all {
		p.onlyWarns = true
	}
	return all
}

// looksMadeUp tells a generated value from words such as YOUR_API_KEY_GOES_HERE.
func looksMadeUp(text string) bool {
	const lower, upper = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.ContainsAny(text, "0123456789") ||
		strings.ContainsAny(text, lower) && strings.ContainsAny(text, upper) && entropy(text) > 4
}
