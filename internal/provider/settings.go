package provider

import "strings"

// SettingVars returns the variables that choose a region, a model or a cloud.
// They are harmless, so a run keeps their values, and a pack carries them. None
// names a file, a program or a URL.
func SettingVars() []string {
	return []string{
		"ANTHROPIC_MODEL", "ANTHROPIC_SMALL_FAST_MODEL",
		"ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_HAIKU_MODEL",
		"CLAUDE_CODE_SUBAGENT_MODEL", "OPENAI_MODEL", "GEMINI_MODEL", "OPENAI_API_VERSION",
		"AWS_REGION", "AWS_DEFAULT_REGION", "CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION",
		"GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID",
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "GOOGLE_GENAI_USE_VERTEXAI",
	}
}

// IsSettingValue reports whether a value has the shape that one of [SettingVars]
// should have. A region becomes part of a host's name, so it must be one label.
func IsSettingValue(name, value string) bool {
	allowed := "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if strings.HasSuffix(name, "_MODEL") {
		allowed += ".:/@[]"
	}
	return value != "" && len(value) <= 256 && value[0] != '-' && strings.Trim(value, allowed) == ""
}
