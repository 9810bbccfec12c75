package main

import (
	"context"
	"fmt"

	"google.golang.org/genai"
)

// askGoogle uses Gemini or Vertex, as the environment says.
func askGoogle(ctx context.Context, model string, stream bool) (string, error) {
	client, err := genai.NewClient(ctx, nil)
	if err != nil {
		return "", err
	}
	tool := &genai.Tool{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: "bash", ParametersJsonSchema: schema()}}}
	chat, err := client.Chats.Create(ctx, model, &genai.GenerateContentConfig{Tools: []*genai.Tool{tool}}, nil)
	if err != nil {
		return "", err
	}
	for part := genai.NewPartFromText(prompt); ; {
		chunks := func(yield func(*genai.GenerateContentResponse, error) bool) { yield(chat.Send(ctx, part)) }
		if stream {
			chunks = chat.SendStream(ctx, part)
		}
		var text string
		var calls []*genai.FunctionCall
		for chunk, err := range chunks {
			if err != nil {
				return "", err
			}
			text, calls = text+chunk.Candidates[0].Content.Parts[0].Text, append(calls, chunk.FunctionCalls()...)
		}
		if len(calls) == 0 {
			return text, nil
		}
		part = genai.NewPartFromFunctionResponse("bash", map[string]any{"output": bash(fmt.Sprint(calls[0].Args["command"]))})
	}
}
