package main

import (
	"context"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
)

// A turn is the model's text, or else its call of the tool.
type turn struct {
	text  string
	id    *string
	input []byte
}

func askBedrock(ctx context.Context, model string, stream bool) (string, error) {
	settings, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return "", err
	}
	client, name, ask := bedrockruntime.NewFromConfig(settings), aws.String("bash"), converse
	if stream {
		ask = converseStream
	}
	request := &bedrockruntime.ConverseInput{ModelId: &model, ToolConfig: &types.ToolConfiguration{Tools: []types.Tool{
		&types.ToolMemberToolSpec{Value: types.ToolSpecification{
			Name: name, InputSchema: &types.ToolInputSchemaMemberJson{Value: document.NewLazyDocument(schema())},
		}},
	}}}
	say := func(role types.ConversationRole, block types.ContentBlock) {
		request.Messages = append(request.Messages, types.Message{Role: role, Content: []types.ContentBlock{block}})
	}
	say("user", &types.ContentBlockMemberText{Value: prompt})
	for {
		answer, err := ask(ctx, client, request)
		if err != nil || answer.id == nil {
			return answer.text, err
		}
		var input map[string]string
		if err := json.Unmarshal(answer.input, &input); err != nil {
			return "", err
		}
		say("assistant", &types.ContentBlockMemberToolUse{Value: types.ToolUseBlock{
			ToolUseId: answer.id, Name: name, Input: document.NewLazyDocument(input),
		}})
		say("user", &types.ContentBlockMemberToolResult{Value: types.ToolResultBlock{
			ToolUseId: answer.id, Content: []types.ToolResultContentBlock{&types.ToolResultContentBlockMemberText{Value: bash(input["command"])}},
		}})
	}
}

func converse(ctx context.Context, client *bedrockruntime.Client, request *bedrockruntime.ConverseInput) (answer turn, err error) {
	response, err := client.Converse(ctx, request)
	if err != nil {
		return answer, err
	}
	switch block := response.Output.(*types.ConverseOutputMemberMessage).Value.Content[0].(type) {
	case *types.ContentBlockMemberText:
		answer.text = block.Value
	case *types.ContentBlockMemberToolUse:
		answer.id = block.Value.ToolUseId
		answer.input, err = block.Value.Input.MarshalSmithyDocument()
	}
	return answer, err
}

func converseStream(ctx context.Context, client *bedrockruntime.Client, request *bedrockruntime.ConverseInput) (answer turn, err error) {
	response, err := client.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{
		ModelId: request.ModelId, Messages: request.Messages, ToolConfig: request.ToolConfig,
	})
	if err != nil {
		return answer, err
	}
	for event := range response.GetStream().Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			answer.id = event.Value.Start.(*types.ContentBlockStartMemberToolUse).Value.ToolUseId
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			switch delta := event.Value.Delta.(type) {
			case *types.ContentBlockDeltaMemberText:
				answer.text += delta.Value
			case *types.ContentBlockDeltaMemberToolUse:
				answer.input = append(answer.input, *delta.Value.Input...)
			}
		}
	}
	return answer, response.GetStream().Err()
}
