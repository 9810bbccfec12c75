package main

import (
	"context"
	"encoding/json"

	"github.com/openai/openai-go/v3"
)

func askOpenAI(ctx context.Context, model string, stream bool) (string, error) {
	client := openai.NewClient()
	params := openai.ChatCompletionNewParams{
		Model:    model,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(prompt)},
		Tools: []openai.ChatCompletionToolUnionParam{
			openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "bash", Parameters: schema()}),
		},
	}
	ask := func() (*openai.ChatCompletion, error) {
		if !stream {
			return client.Chat.Completions.New(ctx, params)
		}
		params.StreamOptions.IncludeUsage = openai.Bool(true)
		var whole openai.ChatCompletionAccumulator
		chunks := client.Chat.Completions.NewStreaming(ctx, params)
		for chunks.Next() {
			whole.AddChunk(chunks.Current())
		}
		return &whole.ChatCompletion, chunks.Err()
	}
	for {
		completion, err := ask()
		if err != nil {
			return "", err
		}
		message := completion.Choices[0].Message
		if len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		call := message.ToolCalls[0]
		var input struct{ Command string }
		if err := json.Unmarshal([]byte(call.Function.Arguments), &input); err != nil {
			return "", err
		}
		params.Messages = append(params.Messages, message.ToParam(), openai.ToolMessage(bash(input.Command), call.ID))
	}
}
