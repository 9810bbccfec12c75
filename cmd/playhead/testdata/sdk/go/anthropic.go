package main

import (
	"context"
	"encoding/json"

	"github.com/anthropics/anthropic-sdk-go"
)

func askAnthropic(ctx context.Context, model string, stream bool) (string, error) {
	client := anthropic.NewClient()
	params := anthropic.MessageNewParams{
		Model: anthropic.Model(model), MaxTokens: 100,
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(prompt))},
		Tools: []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{
			Name: "bash", InputSchema: anthropic.ToolInputSchemaParam{Properties: schema()["properties"]},
		}}},
	}
	ask := func() (*anthropic.Message, error) {
		if !stream {
			return client.Messages.New(ctx, params)
		}
		var message anthropic.Message
		events := client.Messages.NewStreaming(ctx, params)
		for events.Next() {
			if err := message.Accumulate(events.Current()); err != nil {
				return nil, err
			}
		}
		return &message, events.Err()
	}
	for {
		message, err := ask()
		if err != nil {
			return "", err
		}
		block := message.Content[0]
		if block.Type != "tool_use" {
			return block.Text, nil
		}
		var input struct{ Command string }
		if err := json.Unmarshal(block.Input, &input); err != nil {
			return "", err
		}
		result := anthropic.NewToolResultBlock(block.ID, bash(input.Command), false)
		params.Messages = append(params.Messages, message.ToParam(), anthropic.NewUserMessage(result))
	}
}
