package provider

import "testing"

func TestIdentify(t *testing.T) {
	const (
		vertex = "/v1/projects/p/locations/global/publishers/"
		arn    = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.amazon.nova-pro-v1:0"
	)
	for path, want := range map[string]Endpoint{
		"/v1/messages":              {&anthropicMessages, true, "", false},
		"/gw/anthropic/v1/messages": {&anthropicMessages, true, "", false},
		"/v1/messages/count_tokens": {&anthropicMessages, false, "", false},
		"/v1/messages/batches":      {},
		"/v1/threads/t1/messages":   {},

		vertex + "anthropic/models/claude@1:streamRawPredict": {&anthropicMessages, true, "claude@1", true},
		vertex + "anthropic/models/claude%401:rawPredict":     {&anthropicMessages, true, "claude@1", false},
		vertex + "anthropic/models/count-tokens:rawPredict":   {&anthropicMessages, false, "", false},
		vertex + "mistralai/models/codestral:rawPredict":      {&openAIChat, true, "codestral", false},
		vertex + "google/models/gemini:generateContent":       {&gemini, true, "gemini", false},

		"/v1/chat/completions/":                       {&openAIChat, true, "", false},
		"/models/chat/completions":                    {&openAIChat, true, "", false},
		"/openai/deployments/my%20d/chat/completions": {&openAIChat, true, "my d", false},
		"/openai/deployments/d/embeddings":            {nil, false, "d", false},
		"/backend-api/codex/responses":                {&openAIResponses, true, "", false},
		"/v1/responses/compact":                       {&openAIResponses, false, "", false},
		"/v1/responses/resp_1/cancel":                 {},

		"/v1beta/models/g%3AstreamGenerateContent": {&gemini, true, "g", true},
		"/v1beta/tunedModels/t:generateContent":    {&gemini, true, "tunedModels/t", false},
		"/v1beta/models/g:countTokens":             {&gemini, false, "g", false},
		"/v1beta/models/g:embedContent":            {nil, false, "g", false},
		"/v1internal:streamGenerateContent":        {&gemini, true, "", true},
		"/v1internal:loadCodeAssist":               {},

		"/model/arn%3Aaws%3Abedrock%3Aus-east-1%3A123456789012%3Ainference-profile%2Fus.amazon.nova-pro-v1%3A0/converse": {&bedrockConverse, true, arn, false},

		"/model/" + arn + "/converse-stream":       {&bedrockConverse, true, arn, true},
		"/model/m/count-tokens":                    {&bedrockConverse, false, "m", false},
		"/embedded/model/m%3A0/invoke":             {&bedrockInvoke, true, "m:0", false},
		"/model/m/invoke-with-response-stream":     {&bedrockInvoke, true, "m", true},
		"/model/amazon.titan-embed-text-v2/invoke": {nil, false, "amazon.titan-embed-text-v2", false},
		"/model/100%/invoke":                       {&bedrockInvoke, true, "100%", false},
		"/functions/f/invoke":                      {},
		"":                                         {},
	} {
		if got := Identify("POST", path); got != want {
			t.Errorf("Identify(%q) = %+v, want %+v", path, got, want)
		}
		if got := Identify("GET", path); got != (Endpoint{}) {
			t.Errorf("a GET of %q is %+v", path, got)
		}
	}
}
