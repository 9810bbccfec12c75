package agent

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// DummyLogin returns a login file with a stand-in for each credential, which
// never expires. What the file says of the account stays, since that shapes the
// agent's requests. It returns "" for a file that it cannot read.
func DummyLogin(text, standIn string) string {
	var login map[string]any
	if json.Unmarshal([]byte(text), &login) != nil {
		return ""
	}
	disarm(login, standIn)
	dummy, _ := json.Marshal(login) // it has just been decoded
	return string(dummy)
}

// farFuture is the start of the year 2100, in seconds.
const farFuture = 4102444800

func disarm(object map[string]any, standIn string) {
	for key, value := range object {
		name := strings.ToLower(strings.ReplaceAll(key, "_", ""))
		switch value := value.(type) {
		case map[string]any:
			disarm(value, standIn)
		case float64:
			if name == "exp" {
				object[key] = farFuture
			} else if strings.HasPrefix(name, "expir") {
				object[key] = farFuture * 1000
			}
		case string:
			if name == "lastrefresh" {
				object[key] = time.Now().UTC().Format(time.RFC3339)
			} else if isCredential(name) && value != "" {
				object[key] = dummyToken(value, standIn)
			}
		}
	}
}

func isCredential(name string) bool {
	return name == "access" || name == "refresh" || strings.HasSuffix(name, "token") || strings.HasSuffix(name, "key") || strings.HasSuffix(name, "secret")
}

// dummyToken keeps the claims of a JWT, where Codex reads its account and plan.
func dummyToken(token, standIn string) string {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return standIn
	}
	text, _ := base64.RawURLEncoding.DecodeString(parts[1])
	claims := DummyLogin(string(text), standIn)
	if claims == "" {
		return standIn
	}
	return parts[0] + "." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + "." + standIn
}

func claudeLogin(past Past) string {
	if past.Provider != "anthropic" || past.hasKey("ANTHROPIC_", "CLAUDE_") {
		return ""
	}
	return `{"claudeAiOauth":{"accessToken":"-","refreshToken":"-","expiresAt":0,"scopes":["user:inference"],"subscriptionType":"max"}}`
}

func geminiLogin(past Past) string {
	if !strings.Contains(past.Origin, "cloudcode-pa") {
		return ""
	}
	return `{"access_token":"-","refresh_token":"-","token_type":"Bearer","expiry_date":0}`
}

func opencodeLogin(past Past) string {
	if past.Provider != "anthropic" && past.Provider != "openai" || len(past.Keys) > 0 {
		return ""
	}
	return `{"` + past.Provider + `":{"type":"api","key":"-"}}`
}

const codexKeyLogin = `{"auth_mode":"apikey","OPENAI_API_KEY":"-"}`

func codexLogin(past Past) string {
	account := gjson.GetBytes(past.Answer("/accounts/check"), "accounts.0.id").Str
	switch {
	case past.hasKey("CODEX_"):
		return ""
	case account == "" && !strings.Contains(past.Origin, "chatgpt.com"):
		return codexKeyLogin
	}
	claims, _ := json.Marshal(map[string]any{ // strings and numbers always encode
		"exp": 0, "email": "replay@example.com",
		"https://api.openai.com/auth": map[string]string{"chatgpt_plan_type": "plus", "chatgpt_account_id": account},
	})
	token := "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".-"
	login, _ := json.Marshal(map[string]any{
		"auth_mode": "chatgpt", "last_refresh": "",
		"tokens": map[string]string{"id_token": token, "access_token": token, "refresh_token": "-", "account_id": account},
	})
	return string(login)
}

// A Past is what a recording shows of the login and settings that its agent had.
type Past struct {
	Keys     []string // the key variables that were set
	Provider string   // of its first model call
	Origin   string   // likewise
	Model    string   // what its first main call asked for, if that has the shape of a name
	// Answer returns the body of the first answer at a path with that ending.
	Answer func(ending string) []byte
}

// LoginFor returns a login file like the one that a recording had, or "" if it
// needed none. It is for [DummyLogin] to fill in.
func (a Agent) LoginFor(past Past) string {
	if a.login == nil {
		return ""
	}
	return a.login(past)
}

// ApproveKey returns a copied file in which the agent has no question about a
// key, and none of the person's.
func (a Agent) ApproveKey(name, text, key string) string {
	var settings map[string]any
	if name != ".claude.json" || json.Unmarshal([]byte(text), &settings) != nil || settings == nil {
		return text
	}
	if _, has := settings["primaryApiKey"]; has {
		settings["primaryApiKey"] = key
	}
	if responses, _ := settings["customApiKeyResponses"].(map[string]any); responses != nil {
		if approved, _ := responses["approved"].([]any); len(approved) > 0 {
			responses["approved"] = append(approved, keyTail(key))
		}
	}
	edited, _ := json.Marshal(settings) // it has just been decoded
	return string(edited)
}

// hasKey reports whether a key variable with one of the prefixes was set.
func (p Past) hasKey(prefixes ...string) bool {
	for _, name := range p.Keys {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
	}
	return false
}
