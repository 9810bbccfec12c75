package tape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/sidecar"
)

// Placeholder stands in for a key or a token in a replay.
const Placeholder = "playhead-replay-placeholder"

// tokenLife is so short that a client which caches a placeholder takes it for
// stale, and never sends it to the real provider later.
const tokenLife = time.Minute

// LoginHosts returns the clouds' token services. A recording tunnels to them
// unread. A replay answers for them, so that it needs no login.
func LoginHosts() []sidecar.Host {
	var hosts []sidecar.Host
	for _, pattern := range []string{
		"oauth2.googleapis.com", "sts.googleapis.com", "iamcredentials.googleapis.com",
		"login.microsoftonline.com", "sts.amazonaws.com", "sts.*.amazonaws.com",
	} {
		hosts = append(hosts, sidecar.Host{Scheme: "https", Pattern: pattern, Port: "443"})
	}
	return hosts
}

// isLogin recognises a token exchange, whose request and answer are both keys.
func isLogin(request *sidecar.Request) bool {
	name := request.URL.Hostname()
	return isGrant(request) || strings.Contains(request.Path, "/oauth/") && request.Provider != "" ||
		slices.ContainsFunc(LoginHosts(), func(h sidecar.Host) bool { return provider.MatchHost(h.Pattern, name) })
}

// isGrant recognises an OAuth token request, on any host.
func isGrant(request *sidecar.Request) bool {
	const longestGrant = 64 << 10
	if request.Method != http.MethodPost || len(request.Body) > longestGrant {
		return false
	}
	if strings.Contains("&"+request.Query, "&grant_type=") {
		return true
	}
	if gjson.ValidBytes(request.Body) {
		return gjson.GetBytes(request.Body, "grant_type").Type == gjson.String
	}
	isForm := !bytes.ContainsAny(bytes.TrimSpace(request.Body), "\r\n")
	return isForm && strings.Contains("&"+string(request.Body), "&grant_type=")
}

// answerLogin gives a placeholder token in the shape that the service would.
func answerLogin(request *sidecar.Request) *http.Response {
	expiry := time.Now().Add(tokenLife).UTC().Format(time.RFC3339)
	host := request.URL.Hostname()
	var answer map[string]any
	switch {
	case request.Provider != "":
		// An agent would save the answer over its user's real login.
		return sidecar.Refuse(http.StatusNotFound, "a login is not replayed")
	case strings.HasSuffix(host, ".amazonaws.com"):
		return assumeRole(request, expiry)
	case strings.HasSuffix(request.Path, "/openid-configuration"):
		tenant := "https://" + host + "/" + strings.Split(request.Path, "/")[1]
		answer = map[string]any{
			"issuer": tenant + "/v2.0", "jwks_uri": tenant + "/discovery/v2.0/keys", "token_endpoint": tenant + "/oauth2/v2.0/token",
			"authorization_endpoint": tenant + "/oauth2/v2.0/authorize", "end_session_endpoint": tenant + "/oauth2/v2.0/logout",
		}
	case strings.HasSuffix(request.Path, ":generateAccessToken"):
		answer = map[string]any{"accessToken": Placeholder, "expireTime": expiry}
	case request.Method == http.MethodPost:
		answer = map[string]any{"access_token": Placeholder, "token_type": "Bearer", "expires_in": tokenLife.Seconds()}
	default:
		return sidecar.Refuse(http.StatusNotFound, "a login is not replayed")
	}
	body, _ := json.Marshal(answer) // strings and numbers always encode
	return sidecar.Respond(http.StatusOK, http.Header{"Content-Type": {"application/json"}}, body)
}

func assumeRole(request *sidecar.Request, expiry string) *http.Response {
	form, _ := url.ParseQuery(string(request.Body))
	action := form.Get("Action")
	if !slices.Contains([]string{"AssumeRole", "AssumeRoleWithWebIdentity", "AssumeRoleWithSAML", "GetSessionToken"}, action) {
		return sidecar.Refuse(http.StatusNotFound, "a login is not replayed")
	}
	body := fmt.Appendf(nil, `<%[1]sResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><%[1]sResult><Credentials>`+
		`<AccessKeyId>%[2]s</AccessKeyId><SecretAccessKey>%[2]s</SecretAccessKey><SessionToken>%[2]s</SessionToken>`+
		`<Expiration>%[3]s</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action, Placeholder, expiry)
	return sidecar.Respond(http.StatusOK, http.Header{"Content-Type": {"text/xml"}}, body)
}
