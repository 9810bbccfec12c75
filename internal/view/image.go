package view

import (
	"encoding/base64"
	"net/http"
	"slices"

	"github.com/playhead/playhead/internal/trace"
)

// Media returns the exchange's attachments, in the order in which they are read.
func (e Exchange) Media() []trace.Block {
	blocks := slices.Clone(e.Context)
	for _, turn := range e.Said {
		blocks = append(blocks, turn.Blocks...)
	}
	for i, block := range e.Answer.Blocks {
		blocks = append(append(blocks, block), e.Results[i]...)
	}
	return slices.DeleteFunc(blocks, func(block trace.Block) bool { return block.Kind != trace.Media })
}

// Image returns an attachment's bytes and their type, if they are a raster image.
// The bytes decide, not the type that was claimed: an SVG can hold a script.
func Image(media trace.Block) (content []byte, mediaType string, ok bool) {
	content, err := base64.StdEncoding.DecodeString(media.Data)
	if err != nil {
		return nil, "", false
	}
	switch mediaType = http.DetectContentType(content); mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return content, mediaType, true
	default:
		return nil, "", false
	}
}
