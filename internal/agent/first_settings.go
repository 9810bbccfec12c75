package agent

import (
	"fmt"
	"slices"
)

// SettingsFor returns a text for Files.Settings with which the agent makes the
// choices that a recording shows, or "". It is for a home that has no such file.
func (a Agent) SettingsFor(past Past) string {
	if a.firstSettings == nil {
		return ""
	}
	return a.firstSettings(past)
}

func codexFirstSettings(past Past) string {
	if past.Model == "" {
		return ""
	}
	return fmt.Sprintf("model = %q\n", past.Model)
}

// Behind a base URL, Gemini CLI does not start until a way to log in is chosen.
func geminiFirstSettings(past Past) string {
	if past.Provider != "google" || geminiLogin(past) != "" || !slices.Contains(past.Keys, "GEMINI_API_KEY") {
		return ""
	}
	return `{"security":{"auth":{"selectedType":"gemini-api-key"}}}`
}

// opencode goes on with its most recent model, unless its config names one or it does not know that one.
func opencodeFirstSettings(past Past) string {
	if past.Model == "" {
		return ""
	}
	return fmt.Sprintf(`{"recent":[{"providerID":%q,"modelID":%q}]}`, past.Provider, past.Model)
}
