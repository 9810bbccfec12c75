package provider

import "testing"

func TestByHost(t *testing.T) {
	for host, want := range map[string]string{
		"api.anthropic.com":                                "anthropic",
		"API.Anthropic.COM.":                               "anthropic",
		"eu.api.openai.com":                                "openai",
		"chatgpt.com":                                      "openai",
		"cloudcode-pa.googleapis.com":                      "google",
		"my-team.openai.azure.com":                         "azure",
		"team.services.ai.azure.com":                       "azure",
		"us-central1-aiplatform.googleapis.com":            "vertex",
		"aiplatform.eu.rep.googleapis.com":                 "vertex",
		"bedrock-runtime-fips.us-gov-west-1.amazonaws.com": "bedrock",
		"bedrock-runtime.cn-north-1.amazonaws.com.cn":      "bedrock",
		"bedrock-mantle.us-east-1.api.aws":                 "bedrock",

		"":                                           "",
		"api.anthropic.com.example.com":              "",
		"xapi.anthropic.com":                         "",
		"api.anthropic.com..":                        "",
		"api.anthropic.com:443":                      "",
		"ab.chatgpt.com":                             "",
		".openai.azure.com":                          "",
		"a.b.openai.azure.com":                       "",
		"example/.openai.azure.com":                  "",
		"example#.openai.azure.com":                  "",
		"user@team.openai.azure.com":                 "",
		"*.openai.azure.com":                         "",
		"-aiplatform.googleapis.com":                 "",
		"oauth2.googleapis.com":                      "",
		"x-aiplatform.storage.googleapis.com":        "",
		"bedroc\u212a-runtime.us-east-1.api.aws":     "",
		"bedrock-runtime.s3.amazonaws.com":           "",
		"bedrock-runtime.s3-us-west-2.amazonaws.com": "",
	} {
		if got, ok := ByHost(host); got.Name != want || ok != (want != "") {
			t.Errorf("ByHost(%q) = %q, %t; want %q", host, got.Name, ok, want)
		}
	}
}

func TestMatchHost(t *testing.T) {
	for _, c := range []struct {
		pattern, host string
		want          bool
	}{
		{"Example.com.", "example.COM", true},
		{"api-*-*.example.com", "api-eu-1.example.com", true},
		{"127.0.0.1", "127.0.0.1", true},
		{"::1", "::1", true},
		{"*", "localhost", true},
		{"*", "example.com", false},
		{"*.example.com", "example.com", false},
		{"[a-z]*.example.com", "api.example.com", false},
		{"", "", false},
	} {
		if got := MatchHost(c.pattern, c.host); got != c.want {
			t.Errorf("MatchHost(%q, %q) = %t", c.pattern, c.host, got)
		}
	}
}
