package prose

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// fromEditor drops a byte-order mark, and turns the UTF-16 that one announces into UTF-8. Windows PowerShell saves
// what is redirected to a file in that way.
func fromEditor() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Decode is the text of a file that a person saved.
func Decode(content []byte) string {
	text, _, _ := transform.Bytes(fromEditor(), content) // Bytes that make no sense are replaced, never refused.
	return string(text)
}

// Decoder is Decode for a stream.
func Decoder(r io.Reader) io.Reader { return transform.NewReader(r, fromEditor()) }
