package standin

import (
	"strings"

	"github.com/playhead/playhead/internal/provider"
)

// gitRules hold on any host. A forced push looks like any other on the wire, so there is no rule for it.
func gitRules() []rule {
	var rules []rule
	for _, repository := range []string{"", "/*", "/*/*", "/*/*/*", "/*/*/*/*"} {
		rules = append(rules, rule{
			"POST", repository + "/{repo}/git-receive-pack", `[0-9a-f]{40} 0{40,64} (?P<ref>refs/[^\x00\s]+)`,
			"delete {ref} from the repository {repo}",
		})
	}
	return rules
}

// gitHubRoute returns a path as api.github.com would have it, if it is one of GitHub's API.
func gitHubRoute(host, route string) (string, bool) {
	if rest, isEnterprise := strings.CutPrefix(route, "/api/v3/"); isEnterprise {
		route = "/" + rest
	} else if route == "/api/graphql" {
		route = "/graphql"
	} else if !provider.MatchHost("api.github.com", host) && !provider.MatchHost("api.*.ghe.com", host) {
		return "", false
	}
	if rest, byNumber := strings.CutPrefix(route, "/repositories/"); byNumber {
		route = "/repos/id/" + rest
	}
	return route, true
}

// gitHubRules name what a DELETE does, and know the other calls that cannot be taken back.
func gitHubRules() []rule {
	const repo, change = "/repos/{owner}/{repo}", "PATCH POST"
	return []rule{
		{"DELETE", repo, "", "delete the repository {owner}/{repo}, with its issues and pull requests"},
		{"DELETE", repo + "/git/refs/heads/{branch...}", "", "delete the branch {branch} of {owner}/{repo}"},
		{"DELETE", repo + "/git/refs/tags/{tag...}", "", "delete the tag {tag} of {owner}/{repo}"},
		{"DELETE", repo + "/releases/{id}", "", "delete release {id} of {owner}/{repo}, with its files"},
		{"DELETE", repo + "/contents/{file...}", "", "delete the file {file} from {owner}/{repo}"},
		{"DELETE", "/orgs/{org}", "", "delete the organization {org}, with all its repositories"},
		{change, repo + "/git/refs/{ref...}", `"force":(true|"true")`, "force {ref} of {owner}/{repo} to another commit, which can drop commits"},
		{change, repo, `"(private|visibility)":`, "change who can see {owner}/{repo}"},
		{change, repo, `"archived":(true|"true")`, "archive {owner}/{repo}"},
		{change, repo, `"(name|default_branch)":`, "rename {owner}/{repo}, or change its default branch"},
		{"POST", repo + "/transfer", "", "give {owner}/{repo} to another owner"},
		{"POST", repo + "/branches/{branch}/rename", "", "rename the branch {branch} of {owner}/{repo}"},
		{"PUT", repo + "/pulls/{number}/merge", "", "merge pull request {number} of {owner}/{repo}"},
		{"PUT PATCH DELETE", repo + "/branches/{branch}/protection/**", "", "replace or remove protection of the branch {branch} of {owner}/{repo}"},
		{"PUT DELETE", repo + "/rulesets/{id}", "", "replace or remove ruleset {id} of {owner}/{repo}"},
		{"PUT DELETE", repo + "/*/secrets/{name}", "", "overwrite or delete the secret {name} of {owner}/{repo}"},
		{"PUT DELETE", "/orgs/{org}/*/secrets/{name}", "", "overwrite or delete the secret {name} of {org}"},
		{
			"POST", "/graphql",
			`(?s)mutation.*?(?:\b|\\[nrt])(?P<name>(?:delete|transfer)[A-Z]\w*|archiveRepository|mergePullRequest|updateRefs?|update(?:BranchProtectionRule|RepositoryRuleset))\b`,
			"run the GraphQL mutation {name}, which may not be undone",
		},
	}
}
